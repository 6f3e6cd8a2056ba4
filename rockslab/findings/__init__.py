"""Findings: every problem, warning, note and deviation is a code with values.

Each code is declared once, with its words, in a module of this folder. Calling a code makes a finding:

    Warn.HOST_BUSY(cpus=0.4)

Code decides by `Finding.code` and `Finding.values`, and only people read `Finding.text`.
"""

import pkgutil
import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache, lru_cache
from importlib import import_module
from string import Formatter
from typing import Any, ClassVar, Literal, NamedTuple, Self

from rockslab.model import Model
from rockslab.phrases import listed, show_bytes, show_seconds

FindingKind = Literal["problem", "warning", "miss", "note", "deviation", "skip", "clause", "fault"]
UNCODED = "uncoded"
"""The code of a finding that an older release stored as a sentence."""
FIGURE = re.compile(r"(?<![\w.-])\d+(?:[,.]\d+)*")
"""A figure in words that have no values: those of an older release, or of another program."""

_FORMATS: dict[str, Any] = {"bytes": show_bytes, "seconds": show_seconds, "list": ", ".join, "few": listed}
"""A code's words may use these besides Python's own formats, as in `{limit_bytes:bytes}`."""


class Finding(Model):
    code: str
    kind: FindingKind
    values: dict[str, "Value"] = {}
    text: str
    """It is stored too, so that a release can show a code that it does not know."""

    @classmethod
    def uncoded(cls, kind: FindingKind, text: str) -> "Finding":
        return cls(code=UNCODED, kind=kind, values={"text": text}, text=text)

    def __str__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash((self.code, self.text))

    # A model can be iterated over, so `"words" in finding` would be false and no error.
    __contains__: ClassVar[None] = None


Value = int | float | str | tuple[str, ...] | Finding


class Reasoned(Model):
    """The base of a record whose `reason` is a finding: a deviation, a skipped step, or a decision of the runner."""

    reason: str = ""
    """The words of the `code`."""
    code: str = UNCODED
    values: dict[str, Value] = {}

    def because(self, finding: Finding) -> Self:
        return self.but(reason=finding.text, code=finding.code, values=finding.values)

    def is_because(self, *codes: "Code") -> bool:
        return any(self.code == code.code for code in codes)

    def as_finding(self, kind: FindingKind) -> Finding:
        if self.code == UNCODED:
            return Finding.uncoded(kind, self.reason)
        return Finding(code=self.code, kind=kind, values=self.values, text=self.reason)

    def __hash__(self) -> int:
        return hash(str(self))


class _Range(NamedTuple):
    least: float
    most: float


class _Words(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, _Range):
            ends = dict.fromkeys(self.format_field(end, format_spec) for end in value)
            return "–".join(ends)
        if format_spec in _FORMATS:
            return str(_FORMATS[format_spec](value))
        return format(value, format_spec)


def _worded(words: str, values: dict[str, Any]) -> str:
    """An optional clause at the end may be empty."""
    return _Words().vformat(words, (), values).strip()


class Code(Enum):
    """A member's name, in lower case and with dashes, is its code. It is assigned its words."""

    words: str

    def __new__(cls, words: str) -> "Code":
        """Members are numbered, so that two with equal words stay two."""
        member = object.__new__(cls)
        member._value_, member.words = len(cls.__members__), words
        return member

    @classmethod
    def kind(cls) -> FindingKind:
        raise NotImplementedError

    @property
    def code(self) -> str:
        return self.name.lower().replace("_", "-")

    def __call__(self, **values: Value | list[str]) -> Finding:
        return _finding(
            self, **{name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
        )


@lru_cache(maxsize=1024, typed=True)
def _finding(code: Code, /, **values: Value) -> Finding:
    """A plan makes the same few findings thousands of times."""
    return Finding(code=code.code, kind=code.kind(), values=values, text=_worded(code.words, values))


@cache
def declared() -> dict[str, Code]:
    """By code, in the order of declaration."""
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    tables = sorted(Code.__subclasses__(), key=lambda table: table.__module__)
    return {member.code: member for table in tables for member in table}


def of_kind(kind: FindingKind, findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.kind == kind)


def texts(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(finding.text for finding in findings)


def without_figures(finding: Finding) -> tuple[object, ...]:
    """Findings that differ only in their figures give equal results."""
    if finding.code == UNCODED:
        return UNCODED, FIGURE.sub("", finding.text)
    parts: list[object] = [finding.code]
    for value in finding.values.values():
        if isinstance(value, Finding):
            parts.append(without_figures(value))
        elif not isinstance(value, int | float):
            parts.append(value)
    return tuple(parts)


def with_ranges(alike: Sequence[Finding]) -> str:
    """One text for findings that differ only in their figures. Each figure that differs becomes a range."""
    first = alike[0]
    if len(set(alike)) == 1 or not (code := declared().get(first.code)):
        return first.text
    values: dict[str, Any] = {}
    for name, value in first.values.items():
        column: list[Any] = [finding.values[name] for finding in alike]
        if isinstance(value, Finding):
            values[name] = with_ranges(column)
        elif isinstance(value, int | float):
            values[name] = _Range(min(column), max(column))
        else:
            values[name] = value
    return _worded(code.words, values)
