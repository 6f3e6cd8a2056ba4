"""The driver's operations; a mix of them or a distribution of numbers, as people type it."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple, TypeVar

from rockslab import values
from rockslab.errors import LabError


class Operation(NamedTuple):
    """A kind of request. drivers/paced/operation.h is the other half of the table below."""

    reads: bool
    """A key that the database holds."""
    writes: bool
    adds_key: bool = False

    @property
    def is_batched(self) -> bool:
        return self.writes and not self.reads


OPERATIONS = {
    "read": Operation(reads=True, writes=False),
    # An insert has this name under `write_percent`, as in the report that the NVMe suite reproduces.
    "write": Operation(reads=False, writes=True, adds_key=True),
    "scan": Operation(reads=True, writes=False),
    "update": Operation(reads=True, writes=True),
    "insert": Operation(reads=False, writes=True, adds_key=True),
    "rmw": Operation(reads=True, writes=True),
    "overwrite": Operation(reads=False, writes=True),
    "delete": Operation(reads=False, writes=True),
    "multiget": Operation(reads=True, writes=False),
    "absent": Operation(reads=False, writes=False),
}
OF_WRITE_PERCENT = ("read", "write")
OF_MIX = tuple(name for name in OPERATIONS if name != "write")


Thing = TypeVar("Thing")

_MAX_CHARACTERS = 2000
_SHARE = r"(?P<share>\d{1,3}(?:\.\d{1,9})?|\.\d{1,9})"
_PART_FORMS = (rf"{_SHARE} ?% ?(?P<thing>.+)", rf"(?P<thing>.+?) ?[:=] ?{_SHARE} ?%?", rf"(?P<thing>.+) {_SHARE} ?%")
# A comma before three digits separates thousands, and a plus after `1e` belongs to the number.
_SEPARATOR = r"(?<!\de)\+|[;\n]|(?<!\d),|,(?!\d{3}\b(?! ?%))"
_OTHER_NAMES = {"readmodifywrite": "rmw", "get": "read"}


def _read_part(part: str) -> tuple[str, Decimal]:
    match = next(filter(None, (re.fullmatch(form, part) for form in _PART_FORMS)), None)
    return (match["thing"], Decimal(match["share"])) if match else (part, Decimal(100))


def _read_percents(value: object, read_thing: Callable[[str], Thing], example: str) -> dict[Thing, Decimal]:
    """`90% a + 10% b`, `a:90+b:10`, `a=0.9, b=0.1`, an inventory's mapping, or `a` alone."""
    if len(text := str(value).lower()) > _MAX_CHARACTERS:
        raise LabError(f"It has over {_MAX_CHARACTERS:,} characters, the limit. Give fewer parts.")
    pieces = (" ".join(piece.split()) for piece in re.split(_SEPARATOR, re.sub(r"""[][{}'"]""", "", text)))
    parts = [_read_part(piece) for piece in pieces if piece]
    total = sum(share for _, share in parts)
    factor = 100 if total == 1 and "%" not in text else 1
    if total * factor != 100:
        raise LabError(f"The shares in {value!r} add up to {total:g}%, not 100%. Write them as in `{example}`.")
    percents: dict[Thing, Decimal] = {}
    for name, share in parts:
        thing = read_thing(name)
        percents[thing] = percents.get(thing, 0) + share * factor
    return {thing: percent for thing, percent in percents.items() if percent}


def _write_percents(percents: dict[str, Decimal]) -> str:
    if len(percents) == 1:
        return next(iter(percents))
    return "+".join(f"{thing}:{percent.normalize():f}" for thing, percent in percents.items())


def _operation(text: str) -> str:
    name = re.sub("[-_ ]", "", text).removesuffix("proportion").removesuffix("s")
    if name in ("write", "put"):
        raise LabError(f"{text!r} can mean three operations. Write insert, update or overwrite.")
    return values.choice("operation", OF_MIX)(_OTHER_NAMES.get(name, name if name in OF_MIX else text))


def read_mix(value: object) -> dict[str, Decimal]:
    percents = _read_percents(value, _operation, "95% read + 5% update")
    return {name: percents[name] for name in OF_MIX if name in percents}


def mix_text(value: object) -> str:
    return _write_percents(read_mix(value)) if str(value).strip() else ""


class Numbers(NamedTuple):
    """Ranges with their percentages. Every number of a range is equally likely."""

    percents: dict[tuple[int, int], Decimal]

    @classmethod
    def read(cls, value: object, read_number: Callable[[object], int] = values.count) -> "Numbers":
        def read_range(text: str) -> tuple[int, int]:
            ends = [read_number(end) for end in re.split(r"(?<=\S) ?(?:[-–]|\.\.|to) ?", text, maxsplit=1)]
            if ends[0] > ends[-1]:
                raise LabError(f"The range {text!r} runs backward. Write the lower number first.")
            return ends[0], ends[-1]

        return cls(_read_percents(value, read_range, "90% 100 + 10% 200-400"))

    @property
    def mean(self) -> float:
        return float(sum(percent * (first + last) for (first, last), percent in self.percents.items()) / 200)

    @property
    def largest(self) -> int:
        return max(last for _, last in self.percents)

    def __str__(self) -> str:
        return _write_percents(
            {
                str(first) if first == last else f"{first}-{last}": percent
                for (first, last), percent in sorted(self.percents.items())
            }
        )
