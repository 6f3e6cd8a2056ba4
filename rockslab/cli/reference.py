"""The files that are written from the declarations of variables and findings. `make format` runs this module."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from string import Formatter
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import yaml

from rockslab import ROOT
from rockslab.findings import declared
from rockslab.plan.variables import all_variables, needs_in_words
from rockslab.request.variables import PREFIX, Aspect, Variable

_ANSIBLE_TYPES = {bool: "bool", tuple: "list", str: "str", int: "str", float: "str"}
"""A number is `str`, because people type it with a unit. What has several forms, as `flags` has, is `raw`."""
_SPECS_HEADER = "---\n# `make format` writes the options from the variables' declarations, and keeps the rest.\n"
_DEFAULTS_HEADER = """\
---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.
"""
_TABLES_START = "<!-- `make format` writes these tables from the variables' declarations. -->\n"
_TABLES_END = "<!-- End of the written tables. -->\n"
_FINDINGS_INTRODUCTION = """\
# Findings

<!-- `make format` writes this page from the declarations in rockslab/findings/. -->

Every problem, warning, note and deviation has a code and named values. A script should rely on those, because the
words may change. `rockslab export RUN --json` prints them, as `results.json` holds them.

| in `results.json` | holds |
|---|---|
| `measurements[].findings`, `hosts.NAME.findings` | objects with `code`, `kind`, `values` and `text` |
| `measurements[].deviations`, `skipped`, `decisions` | objects that have a `code` and `values` beside their `reason` |

`rockslab compare --json` and `rockslab history --json` have `findings` too.

A value may itself be a finding. What an older release stored only as a sentence has the code `uncoded`. In the tables
below, the names of the values are in italics.
"""
_FINDINGS_HEADINGS = {
    "problem": "Problems, which make a result invalid",
    "miss": "Missed thresholds",
    "warning": "Warnings",
    "note": "Notes",
    "skip": "Reasons for skipping a step",
    "deviation": "Reasons for a deviation",
    "fault": "Faults that a database's LOG shows",
    "clause": "Clauses that are part of another finding",
}


def generated_files() -> dict[Path, str]:
    """Each with the text that it should have."""
    files = {}
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        role = path.parents[1]
        files[path] = _argument_specs(role.name, yaml.safe_load(path.read_text(encoding="utf-8")))
        if variables := _taken_by(role.name):
            files[role / "defaults/main.yml"] = _defaults(variables)
    page = ROOT / "docs/variables.md"
    before, _, rest = page.read_text(encoding="utf-8").partition(_TABLES_START)
    files[page] = before + _TABLES_START + _tables() + _TABLES_END + rest.partition(_TABLES_END)[2]
    files[ROOT / "docs/findings.md"] = _findings_page()
    return files


def _taken_by(role: str) -> list[Variable]:
    """By any of its entry points."""
    return [variable for variable in all_variables().values() if role in map(_role_of, variable.roles)]


def _role_of(entry_point: str) -> str:
    return entry_point.partition("/")[0]


def _argument_specs(role: str, document: dict[str, Any]) -> str:
    for entry, spec in document["argument_specs"].items():
        entry_point = role if entry == "main" else f"{role}/{entry}"
        variables = [variable for variable in _taken_by(role) if entry_point in variable.roles]
        spec["options"] = {PREFIX + variable.name: _option(variable) for variable in variables}
    return _SPECS_HEADER + yaml.dump(document, Dumper=_IndentedLists, sort_keys=False, allow_unicode=True, width=110)


class _IndentedLists(yaml.SafeDumper):
    """As ansible-lint wants them."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _option(variable: Variable) -> dict[str, Any]:
    """It has no `default` and no `choices`: with them, Ansible would refuse a null, and `Quick` for `quick`."""
    option: dict[str, Any] = {"type": variable.ansible_type or _ANSIBLE_TYPES.get(_plain_type(variable.type), "raw")}
    if option["type"] == "list":
        option["elements"] = "str"
    if variable.name != "prefixed_only":
        option["aliases"] = [variable.name]  # Ansible refuses a role parameter that is neither an option nor an alias.
    sentences = [re.sub(r"`([^`]+)`", r"C(\1)", text) for text in _description(variable)]
    return option | {"description": sentences}


def _plain_type(annotation: Any) -> Any:
    """`int` for `Annotated[int, …] | None`, and `tuple` for `tuple[str, ...]`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return get_origin(annotation) or annotation


def _description(variable: Variable) -> list[str]:
    sentences = [variable.plain_help]
    if default := _default(variable):
        sentences.append(f"Default: {default}.")
    if needs := needs_in_words(variable):
        sentences.append(f"It needs {needs}.")
    return sentences


def _default(variable: Variable) -> str:
    if variable.default_in_words:
        return variable.default_in_words
    if isinstance(variable.default, bool):
        return "`yes`" if variable.default else "`no`"
    return f"`{variable.default}`" if variable.default else ""


def _defaults(variables: Iterable[Variable]) -> str:
    text = _DEFAULTS_HEADER
    for variable in variables:
        comment = textwrap.wrap(" ".join(_description(variable)), width=118)
        text += "\n" + "".join(f"# {line}\n" for line in comment) + f"{PREFIX}{variable.name}:\n"
    return text


def _tables() -> str:
    text = ""
    for aspect in Aspect:
        text += f"\n## {aspect.value}\n\n| variable | default | meaning | needs | each host |\n|---|---|---|---|---|\n"
        for variable in all_variables().values():
            if variable.aspect is aspect:
                text += _row(variable)
    return text + "\n"


def _row(variable: Variable) -> str:
    meaning = variable.help.replace("(variables.md#", "(#")
    each_host = "yes" if variable.for_each_host else ""
    cells = [f"`{variable.name}`", _default(variable), meaning, needs_in_words(variable), each_host]
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"


def _findings_page() -> str:
    text = _FINDINGS_INTRODUCTION
    for kind, heading in _FINDINGS_HEADINGS.items():
        text += f"\n## {heading}\n\n| code | words |\n|---|---|\n"
        for code in declared().values():
            if code.kind() == kind:
                text += f"| `{code.code}` | {_with_value_names(code.words)} |\n"
    return text


def _with_value_names(words: str) -> str:
    text = ""
    for literal, name, _, _ in Formatter().parse(words):
        text += f"{literal}*{name}*" if name else literal
    return text.replace("|", "\\|")


if __name__ == "__main__":
    for file, wanted in generated_files().items():
        file.parent.mkdir(exist_ok=True)
        file.write_text(wanted, encoding="utf-8")
