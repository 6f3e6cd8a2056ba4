"""The manual's reference of variables, commands, metrics and findings. Each page keeps its own introduction."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import Formatter

import click

from rockslab import ROOT
from rockslab.cli import lab
from rockslab.cli.reference.roles import default_in_words
from rockslab.engines.metrics import all_metrics
from rockslab.findings import declared
from rockslab.plan.variables import all_variables, needs_in_words
from rockslab.request.variables import Aspect
from rockslab.results.repeats import grouped

_START = "<!-- `make format` writes the rest from the declarations. -->\n"
_ARROWS = {"higher": " ↑", "lower": " ↓"}
_FINDINGS_HEADINGS = {
    "problem": "Problems, which make a result invalid",
    "miss": "Missed thresholds",
    "warning": "Warnings",
    "skip": "Reasons for skipping a step",
    "fault": "Faults that a database's LOG shows",
    "note": "Notes",
    "deviation": "Reasons for a deviation",
    "clause": "Clauses that are part of another finding",
}


def manual_pages() -> dict[Path, str]:
    pages = {}
    for name, write in {
        "variables": _variables,
        "commands": _commands,
        "metrics": _metrics,
        "findings": _findings,
    }.items():
        path = ROOT / "docs" / f"{name}.md"
        introduction = path.read_text(encoding="utf-8").partition(_START)[0]
        pages[path] = introduction + _START + "".join(f"{line}\n" for line in write())
    return pages


def _variables() -> Iterator[str]:
    for aspect in Aspect:
        yield f"\n## {aspect.value}\n"
        for variable in all_variables().values():
            if variable.aspect is aspect:
                mark = "" if variable.for_each_host else "†"
                default = f" Default: {words}." if (words := default_in_words(variable)) else ""
                needs = f" It needs {words}." if (words := needs_in_words(variable)) else ""
                yield f"- **`{variable.name}`**{mark}: {variable.help}{default}{needs}"


def _commands() -> Iterator[str]:
    """An option that several commands share is described once."""
    context, described = click.Context(lab), set()
    for name in lab.list_commands(context):
        command = lab.get_command(context, name)
        assert command
        own = click.Context(command)
        arguments = [word for parameter in command.params for word in parameter.get_usage_pieces(own)]
        yield f"\n## {' '.join(['rockslab', name, *arguments])}\n"
        yield " ".join((command.help or "").split())
        shared, items = [], []
        for parameter in command.params:
            if not (isinstance(parameter, click.Option) and (record := parameter.get_help_record(own))):
                continue
            flag = max(parameter.opts, key=len)
            if record in described or _is_a_variable(flag, record[1]):
                shared.append(f"`{flag}`")
            else:
                items.append(f"- `{record[0]}`: {_option_help(record[1])}")
            described.add(record)
        if shared:
            yield f"It takes {', '.join(shared)}{', and:' if items else '.'}"
        if items:
            yield "\n" + "\n".join(items)


def _is_a_variable(flag: str, text: str) -> bool:
    variable = all_variables().get(flag.removeprefix("--"))
    return bool(variable and variable.plain_help == text)


def _option_help(text: str) -> str:
    sentence, _, brackets = text.removesuffix("]").rpartition("[") if text.endswith("]") else (text, "", "")
    first = brackets.partition(";")[0]
    return f"{sentence.strip()} {first[:1].upper()}{first[1:]}{'.' if first else ''}".strip()


def _metrics() -> Iterator[str]:
    yield ""
    families = grouped(all_metrics(), lambda metric: metric.family or metric.name)
    names_by_meaning: dict[str, list[str]] = {}
    for name, (first, *_) in families.items():
        meaning = first.meaning or re.sub(r"^[a-z]", lambda letter: letter[0].upper(), f"{first.caption}.")
        names_by_meaning.setdefault(meaning, []).append(f"`{name}`{_ARROWS.get(first.direction.better, '')}")
    for meaning, names in names_by_meaning.items():
        yield f"- {', '.join(names)}: {meaning}"


def _findings() -> Iterator[str]:
    by_kind = grouped(declared().values(), lambda code: str(code.kind()))
    for kind, heading in _FINDINGS_HEADINGS.items():
        yield f"\n## {heading}\n"
        for code in by_kind[kind]:
            yield f"- `{code.code}`: {_first_sentence(code.words)}"


def _first_sentence(words: str) -> str:
    text = ""
    for literal, name, _, _ in Formatter().parse(words):
        text += f"{literal}*{name}*" if name else literal
    return re.split(r"(?<=\.) ", text)[0]
