"""Finding the shell statements in a text that also holds prose, prompts and output.

A terminal or a mail program may have broken a command without a backslash. Such lines are joined again.
"""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from rockslab.engines.db_bench.program import flag_types, span
from rockslab.engines.db_bench.workload import Workload
from rockslab.errors import LabError
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.importer.other_commands import is_other_command
from rockslab.importer.programs import CALL, PROGRAM
from rockslab.importer.prompts import tidy
from rockslab.importer.words import Parser, unknown_value


def _separator(text: str, following: str) -> str | None:
    """What the line break stands for: a space, or nothing inside a word. None if the command does not go on."""
    if (opened := _OPEN_QUOTE.search(text)) and re.match(rf"[\w.,/-]*{opened[1]}(\s|$)", following):
        return ""
    words = _possible_arguments(following)
    if not words:
        return None
    *_, before, last = ["", *text.split()]
    if _FLAG.fullmatch(words[0]) and last not in ("-", "--") and not last.endswith("["):
        return " " if _are_flags(words) else None
    if _is_broken_name(before, last, words):
        return ""
    if _awaits_value(last):
        return " " if _fits(last.lstrip("-"), words[0], is_likely=True) and _are_flags([last, *words]) else None
    return "" if _is_broken_value(before, last, words) else None


def _possible_arguments(line: str) -> list[str]:
    """The words of a line, with 1 for whatever is quoted or computed. Empty if the line begins something new."""
    arguments = _QUOTED_WORD.sub(r"\2", _AFTER_ARGUMENTS.sub("", line))
    words = _QUOTED_OR_COMPUTED.sub("1", arguments).split()
    if not words or words[0] in _KEYWORDS or CALL.search(line) or line.endswith(":"):
        return []
    return words


def _is_broken_name(before: str, last: str, words: list[str]) -> bool:
    """Whether `last`, which ends a line after `before`, and the first of the next line's words are one flag's name."""
    first, *rest = words
    name, value = _flag_and_value(before, last + first)
    if not _are_flags([last + first, *rest]):
        return False
    if "=" not in last and "=" in first and _is_known(name):
        return True
    if value or before in ("-", "--") or _awaits_value(before):
        return False
    is_start_of_name = bool(name) and not rest and any(flag.startswith(name) for flag in flag_types())
    return _is_known(name) or is_start_of_name


def _is_broken_value(before: str, last: str, words: list[str]) -> bool:
    if re.search(r"\$\{?\w+\}?\"?$", last):  # A variable's value cannot show whether more of it follows.
        return False
    first, *rest = words
    name, value = _flag_and_value(before, last + first)
    return bool(value) and _fits(name, value, is_likely=bool(rest) or last.endswith("=")) and _are_flags(rest)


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
        return all(span("benchmark", benchmark) for benchmark in Workload({name: value}).benchmarks)
    return is_likely and re.search("[a-z][A-Z][a-z]+$", value) is None


_LONGEST_STATEMENT = 100_000
_MOST_LINES_OF_A_BLOCK = 500
# `<cores>` and `[0|10]` ask the reader for a value. A shell would take them for a redirection and a pipe.
_PLACEHOLDER = re.compile(
    r"(?<![<\d])<[A-Za-z#][\w #/.,|-]{0,60}(?<! )>|"
    r"(?<==)(?:\[[\w./-]+(?: ?\| ?[\w./-]+)+\]|[{(][\w.-]+(?:\|[\w.-]+)+[})])"
)
_BLOCK = re.compile(
    r"(?:.*[;(&] *|time +|)(?:for (?:\w+ in |\(\()|(?:while|until|if) (?:[\[(!:]|test |true|read |.*; *(?:do|then)\b)|"
    r"case \S+ in\b|function [\w-]+|[\w-]+ *\(\) *(?:[{(]|$))|(?:time +)?[{(]$|.*<<-? *['\"]?[A-Za-z_]"
)
_OPEN_VALUE = re.compile(r"""[\w-]\+?=(?:["'(]|\$\()| -c ["']""")
_CLOSING = re.compile(r"""\b(?:done|fi|esac)\b|[})"']|^\w+$""")
_SIMPLE = re.compile(
    r"(?:(?:export|local|readonly|declare|let) +(?:-\w+ )?)?[A-Za-z_]\w*\+?=|(?:eval|\[\[?|\(\(|unset|export)\s|"
    r".{0,200}\$\{?\w+\}?\"?(?:\s+(?:[-$\"|&]|\d?>)|$)"
)
_START_OF_CALL = re.compile(r"(?:\b[A-Z_]+=\S+ )*[^\s\"'(]*(?:db_bench|benchmark\.sh)")
_START_OF_PROSE = re.compile(r"""\s+(?=\(|["']?[A-Za-z]+["' ,.])|\)[.,]?$""")
_FLAG = re.compile(r"--?([A-Za-z]\w*)(=.*)?")
_AFTER_ARGUMENTS = re.compile(r"\s(?:\d?[|>;&#)]).*|;.*|\\$")
_KEYWORDS = ("do", "done", "then", "else", "fi", "esac")
_OPEN_QUOTE = re.compile(r"""=(["'])[\w.,/-]*$""")
_QUOTED_WORD = re.compile(r"""(["'])([\w.,/-]+)\1""")
_QUOTED_OR_COMPUTED = re.compile(r"""\$\(.*\)|"[^"]*"|'[^']*'""")


class Statement(NamedTuple):
    tree: Node
    lines: list[int]
    """The paste's line for each line of the statement, counted from 1."""


class Paste:
    def __init__(self, lines: Sequence[str], parser: Parser, notes: Notes) -> None:
        # `# ./db_bench` is root's prompt, unless it stands beside a command that is in force.
        has_live_call = any(CALL.search(line) for line in lines if not line.startswith("#"))
        self._parser, self._notes, self._as_pasted = parser, notes, lines
        tidied = [tidy(line) if has_live_call else _without_root_prompt(tidy(line)) for line in lines]
        self._lines = list(self._joined(tidied))

    def statements(self, functions: Container[str]) -> Iterator[Statement]:
        """`functions` may grow while the statements are read."""
        at = 0
        while at < len(self._lines):
            number, text = self._lines[at]
            spans = [tidy(span) for span in text.split("`")[1::2]]
            try:
                if any(map(CALL.search, spans)) and not re.match(r"\w+=|for \w+ in ", text):
                    statements = [statement for span in spans for statement in self._single(number, span)]
                elif _is_shell(text) or text.partition(" ")[0] in functions:
                    statements = self._block(at) or self._single(number, text)
                else:
                    statements = []
            except LabError as error:
                raise LabError(f"Line {number}: {error}") from None
            yield from statements
            at += len(statements[0].lines) if statements else 1

    def _joined(self, lines: list[str]) -> Iterator[tuple[int, str]]:
        """Each line with its continuations, and the number of its first line."""
        at = 0
        while at < len(lines):
            start, text = at + 1, lines[at]
            at += 1
            while text.endswith("\\") or _may_wrap(text):
                following = next((index for index in range(at, min(at + 3, len(lines))) if lines[index]), None)
                if following is None or (joined := self._join(text, lines, at, following)) is None:
                    break
                text, at = joined, following + 1
                if len(text) > _LONGEST_STATEMENT:
                    raise LabError(f"Line {start} goes on for over {_LONGEST_STATEMENT:,} characters, the limit.")
            yield start, _PLACEHOLDER.sub(lambda match: unknown_value(match[0]), text.removesuffix("\\"))

    def _join(self, text: str, lines: list[str], at: int, following: int) -> str | None:
        line = lines[following]
        if _may_wrap(text) and is_other_command(self._as_pasted[following]):
            return None
        if text.endswith("\\"):
            return text if line.startswith("#") else f"{text[:-1]}{' ' if line.startswith('-') else ''}{line}"
        gap = _separator(text, line)
        if gap is None or (following > at and not line.startswith("-")):
            return None
        if not gap:
            word = text.split()[-1] + line.split()[0]
            self._notes.add(ImportNote.WRAPPED_IN_A_WORD(word=word), at, at + 1)
        elif following > at:
            self._notes.add(ImportNote.FLAGS_AFTER_EMPTY_LINE(), following + 1)
        return f"{text}{gap}{line}"

    def _block(self, start: int) -> list[Statement]:
        """A loop, a function or a quoted value may go on over several lines."""
        lines = self._lines[start : start + _MOST_LINES_OF_A_BLOCK]
        if _BLOCK.match(lines[0][1]) or _OPEN_VALUE.search(lines[0][1]):
            for count, (_, last) in enumerate(lines, start=1):
                if count > 1 and not _CLOSING.search(last):
                    continue
                if tree := self._parser.tree("\n".join(text for _, text in lines[:count])):
                    return [Statement(tree, [number for number, _ in lines[:count]])]
        if _BLOCK.match(lines[0][1]) and re.search(r"\b(do|then)$", lines[0][1]):
            self._notes.add(ImportNote.BLOCK_WITHOUT_END(), lines[0][0])
        return []

    def _single(self, number: int, text: str) -> list[Statement]:
        """Where the whole line is not shell, the call is cut out of the prose around it."""
        if tree := self._parser.tree(text):
            return [Statement(tree, [number])]
        if not CALL.search(text):
            return []
        starts = [match.start() for match in _START_OF_CALL.finditer(text) if CALL.search(text, match.start())]
        calls = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        return [Statement(self._without_prose(call), [number]) for call in calls if CALL.search(call)]

    def _without_prose(self, call: str) -> Node:
        for end in (None, *reversed([match.start() for match in _START_OF_PROSE.finditer(call)])):
            if tree := self._parser.tree(call[:end]):
                return tree
        raise LabError("A quote or a bracket is never closed, or the command is not shell. Correct it, or take it out.")


def _without_root_prompt(line: str) -> str:
    return line[2:] if line.startswith("# ") and _is_shell(line[2:]) else line


def _is_shell(line: str) -> bool:
    return bool(CALL.search(line) or _SIMPLE.match(line) or _BLOCK.match(line[:2000]))


def _may_wrap(text: str) -> bool:
    is_call = text.endswith(PROGRAM) or CALL.search(text) or re.match(r"""["']?\$\{?\w+\S* -""", text)
    return bool(is_call) and not text.startswith("#") and text.count("`") != 2
