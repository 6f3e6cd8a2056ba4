"""Joining the lines of a command that a terminal or a mail program broke without a backslash."""

import re
from itertools import pairwise

from rockslab.engines.db_bench.program import flag_types, span
from rockslab.engines.db_bench.workload import Workload
from rockslab.importer.programs import CALL

_FLAG = re.compile(r"--?([A-Za-z]\w*)(=.*)?")
_AFTER_ARGUMENTS = re.compile(r"\s(?:\d?[|>;&#)]).*|;.*|\\$")
_KEYWORDS = ("do", "done", "then", "else", "fi", "esac")
_OPEN_QUOTE = re.compile(r"""=(["'])[\w.,/-]*$""")
_QUOTED_WORD = re.compile(r"""(["'])([\w.,/-]+)\1""")
_QUOTED_OR_COMPUTED = re.compile(r"""\$\(.*\)|"[^"]*"|'[^']*'""")


def separator(text: str, following: str) -> str | None:
    """What the line break stands for: a space, or nothing inside a word. None if the command does not go on."""
    if (opened := _OPEN_QUOTE.search(text)) and re.match(rf"[\w.,/-]*{opened[1]}(\s|$)", following):
        return ""
    arguments = _QUOTED_WORD.sub(r"\2", _AFTER_ARGUMENTS.sub("", following))
    words = _QUOTED_OR_COMPUTED.sub("1", arguments).split()
    if not words or words[0] in _KEYWORDS or CALL.search(following) or following.endswith(":"):
        return None
    *_, before, last = ["", *text.split()]
    first, *rest = words
    if _FLAG.fullmatch(first) and last not in ("-", "--") and not last.endswith("["):
        return " " if _are_flags(words) else None
    name, value = _flag_and_value(before, last + first)
    is_name = _is_known(name) or (name and not rest and any(flag.startswith(name) for flag in flag_types()))
    is_one_word = not value and is_name and not (before in ("-", "--") or _awaits_value(before))
    if (is_one_word or ("=" not in last and "=" in first and _is_known(name))) and _are_flags([last + first, *rest]):
        return ""
    if _awaits_value(last):
        return " " if _fits(last.lstrip("-"), first, True) and _are_flags([last, *words]) else None
    if re.search(r"\$\{?\w+\}?\"?$", last):  # A variable's value cannot show whether more of it follows.
        return None
    return "" if value and _fits(name, value, bool(rest) or last.endswith("=")) and _are_flags(rest) else None


def _flag_and_value(before: str, word: str) -> tuple[str, str]:
    if match := _FLAG.fullmatch(word):
        return match[1], (match[2] or "")[1:]
    return (before.lstrip("-"), word) if _awaits_value(before) else ("", "")


def _is_known(name: str) -> bool:
    return name in flag_types() or name.removeprefix("no") in flag_types()


def _awaits_value(word: str) -> bool:
    return word.startswith("-") and flag_types().get(word.lstrip("-"), "bool") != "bool"


def _are_flags(words: list[str]) -> bool:
    """Prose that begins with a flag goes on with plain words."""
    return all(
        word.startswith(("-", "$")) or (before.startswith("-") and "=" not in before and _is_value(before, word))
        for before, word in pairwise(["", *words])
    )


def _is_value(flag: str, word: str) -> bool:
    return flag_types().get(flag.lstrip("-")) != "bool" or word in ("0", "1", "true", "false")


def _fits(name: str, value: str, is_likely: bool) -> bool:
    """Any text fits a flag that takes a string, so there the rest of the line must show that it is a part."""
    kind, value = flag_types().get(name, "string"), value.strip("\"'")
    if kind == "bool":
        return value in ("0", "1", "true", "false")
    if kind != "string":
        return re.fullmatch(r"-?[\d.]+|\$.+", value) is not None
    if name == "benchmarks":
        return all(span("benchmark", found) for found in Workload({name: value}).benchmarks)
    return is_likely and re.search("[a-z][A-Z][a-z]+$", value) is None
