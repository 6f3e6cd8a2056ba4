"""Finding the shell statements in a text that also holds prose, prompts and output."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from rockslab.errors import LabError
from rockslab.importer import wrapping
from rockslab.importer.notes import Notes
from rockslab.importer.programs import CALL, PROGRAM
from rockslab.importer.unknown import MARK, unknown_value
from rockslab.importer.words import Parser

_LONGEST_STATEMENT = 100_000
_MOST_LINES_OF_A_BLOCK = 500
_PROMPT = re.compile(
    r"(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%]{0,100}[$#%]|(?:ba)?sh-[\d.]+[$#]|[$%❯➜]|\++)\s+|"  # noqa: RUF001
    r"(?:PS )?[A-Za-z]:\\[^>]{0,200}>\s*"
)
_TYPOGRAPHY = str.maketrans("“”„‘’", '"""\'\'', f"\0\x1a{MARK}")  # noqa: RUF001
# `<cores>` and `[0|10]` ask the reader for a value. A shell would take them for a redirection and a pipe.
_PLACEHOLDER = re.compile(
    r"(?<![<\d])<[A-Za-z#][\w #/.,|-]{0,60}(?<! )>|"
    r"(?<==)(?:\[[\w./-]+(?: ?\| ?[\w./-]+)+\]|[{(][\w.-]+(?:\|[\w.-]+)+[})])"
)
_BLOCK = re.compile(
    r"(?:.*[;(&] *|time |)(?:for (?:\w+ in |\(\()|(?:while|until|if) (?:[\[(!:]|test |true|read |.*; *(?:do|then)\b)|"
    r"case \S+ in\b|function [\w-]+|[\w-]+ *\(\) *(?:[{(]|$))|[{(]$|.*<<-? *['\"]?[A-Za-z_]"
)
_OPEN_VALUE = re.compile(r"""[\w-]\+?=(?:["'(]|\$\()| -c ["']""")
_CLOSING = re.compile(r"""\b(?:done|fi|esac)\b|[})"']|^\w+$""")
_SIMPLE = re.compile(
    r"(?:(?:export|local|readonly|declare|let) +(?:-\w+ )?)?[A-Za-z_]\w*\+?=|(?:eval|\[\[?|\(\(|unset|export)\s|"
    r".{0,200}\$\{?\w+\}?\"?(?:\s+[-$\"]|$)"
)
_START_OF_CALL = re.compile(r"(?:\b[A-Z_]+=\S+ )*[^\s\"'(]*(?:db_bench|benchmark\.sh)")
_START_OF_PROSE = re.compile(r"""\s+(?=\(|["']?[A-Za-z]+["' ,.])|\)[.,]?$""")


class Statement(NamedTuple):
    tree: Node
    lines: list[int]
    """The paste's line for each line of the statement, counted from 1."""


class Paste:
    def __init__(self, lines: Sequence[str], parser: Parser, notes: Notes) -> None:
        # `# ./db_bench` is root's prompt, unless it stands beside a command that is in force.
        has_live_call = any(CALL.search(line) for line in lines if not line.startswith("#"))
        self._parser, self._notes = parser, notes
        self._lines = list(self._joined([_tidy(line, root_prompts=not has_live_call) for line in lines]))

    def statements(self, functions: Container[str]) -> Iterator[Statement]:
        """`functions` may grow while the statements are read."""
        at = 0
        while at < len(self._lines):
            number, text = self._lines[at]
            spans = [_tidy(span) for span in text.split("`")[1::2]]
            try:
                if any(map(CALL.search, spans)) and not re.match(r"\w+=|for \w+ in ", text):
                    found = [statement for span in spans for statement in self._single(number, span)]
                elif _is_shell(text) or text.partition(" ")[0] in functions:
                    found = self._block(at) or self._single(number, text)
                else:
                    found = []
            except LabError as error:
                raise LabError(f"Line {number}: {error}") from None
            yield from found
            at += len(found[0].lines) if found else 1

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
            yield start, _PLACEHOLDER.sub(lambda found: unknown_value(found[0]), text.removesuffix("\\"))

    def _join(self, text: str, lines: list[str], at: int, following: int) -> str | None:
        line = lines[following]
        if text.endswith("\\"):
            return text if line.startswith("#") else f"{text[:-1]}{' ' if line.startswith('-') else ''}{line}"
        gap = wrapping.separator(text, line)
        if gap is None or (following > at and not line.startswith("-")):
            return None
        if not gap:
            word = text.split()[-1] + line.split()[0]
            self._notes.add(f"The command was wrapped inside a word, which is read as {word}.", at, at + 1)
        elif following > at:
            self._notes.add("These flags are read as part of the command before the empty line.", following + 1)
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
            self._notes.add(
                "This block has no end that the importer can read, so its lines are read alone.", lines[0][0]
            )
        return []

    def _single(self, number: int, text: str) -> list[Statement]:
        """Where the whole line is not shell, the call is cut out of the prose around it."""
        if tree := self._parser.tree(text):
            return [Statement(tree, [number])]
        if not CALL.search(text):
            return []
        starts = [found.start() for found in _START_OF_CALL.finditer(text) if CALL.search(text, found.start())]
        calls = [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
        return [Statement(self._without_prose(call), [number]) for call in calls if CALL.search(call)]

    def _without_prose(self, call: str) -> Node:
        for end in (None, *reversed([found.start() for found in _START_OF_PROSE.finditer(call)])):
            if tree := self._parser.tree(call[:end]):
                return tree
        raise LabError("A quote or a bracket is never closed, or the command is not shell. Correct it, or take it out.")


def _tidy(line: str, root_prompts: bool = False) -> str:
    line = re.sub(r"(?<!\S)-?[–—]+(?=[A-Za-z])", "--", line.strip().translate(_TYPOGRAPHY))
    line = re.sub(r"^```\w*$|```| \^$", lambda found: " \\" if "^" in found[0] else "", line)
    line = line[prompt.end() :] if (prompt := _PROMPT.match(line)) else line
    return line[2:] if root_prompts and line.startswith("# ") and _is_shell(line[2:]) else line


def _is_shell(line: str) -> bool:
    return bool(CALL.search(line) or _SIMPLE.match(line) or _BLOCK.match(line[:2000]))


def _may_wrap(text: str) -> bool:
    is_call = text.endswith(PROGRAM) or CALL.search(text) or re.match(r"""["']?\$\{?\w+\S* -""", text)
    return bool(is_call) and not text.startswith("#") and text.count("`") != 2
