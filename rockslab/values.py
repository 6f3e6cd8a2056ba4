"""Values as people type them in variables and files: `500M`, `2h`, `no`."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator

from rockslab.errors import LabError, unknown

_NUMBER = r"(\d{1,3}(?:[,_ ]\d{3})+|\d[\d_]{0,24}(?:\.\d{0,24})?(?:e\+?\d{1,2})?|\.\d{1,24})"
_COUNT_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "b": 10**9, "t": 10**12}
_BYTE_UNITS = {"": 1, "b": 1} | {
    letter + suffix: base**power
    for power, letter in enumerate("kmgt", start=1)
    for suffix, base in (("", 1024), ("i", 1024), ("ib", 1024), ("b", 1000))
}
_TIME_UNITS = {
    name: seconds
    for names, seconds in (
        (("", "s", "sec", "secs", "second", "seconds"), 1),
        (("m", "min", "mins", "minute", "minutes"), 60),
        (("h", "hr", "hrs", "hour", "hours"), 3600),
        (("d", "day", "days"), 86400),
    )
    for name in names
}
_TRUTH = dict.fromkeys(("1", "true", "yes", "on", "y", "t"), True) | dict.fromkeys(
    ("0", "false", "no", "off", "n", "f"), False
)
BEST = "best"
"""The value of `threads` that has each host find its own peak."""


class Ambiguous(LabError):
    def __init__(self, value: object, first: str, second: str) -> None:
        super().__init__(f"{value} can be read in two ways. Write {first} or {second}.")


def _words(value: object) -> str:
    return " ".join(str(value).split()).lower()


def _whole(value: object, units: Mapping[str, int], wanted: str) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}\.000", text := _words(value)):
        raise Ambiguous(text, text.replace(".", ""), text.partition(".")[0])
    match = re.fullmatch(_NUMBER + r" ?([a-z]*)", text)
    if match and match[2] in units:
        number = Decimal(re.sub("[,_ ]", "", match[1])) * units[match[2]]
        if number == int(number) and number < 2**63:
            return int(number)
    raise LabError(f"{value!r} is not {wanted}.")


def count(value: object) -> int:
    return _whole(value, _COUNT_UNITS, "a whole number, such as 32, 500M or 1e9")


def size_bytes(value: object) -> int:
    """`K`, `M`, `G` and `KiB`, `MiB`, `GiB` are powers of 1024; `KB`, `MB`, `GB` are powers of 1000."""
    return _whole(value, _BYTE_UNITS, "a size, such as 4096, 128MiB or 2GB")


def seconds(value: object) -> int:
    parts = re.split(r"(?<=[a-df-z]) ?(?=\d)", _words(value))
    if len(parts) > 1 and parts[-1].isdigit() and _TIME_UNITS.get(parts[-2].lstrip("0123456789 "), 0) > 60:
        raise Ambiguous(value, f"{value}m", f"{value}s")
    try:
        return sum(_whole(part, _TIME_UNITS, "") for part in parts)
    except Ambiguous:
        raise
    except LabError:
        raise LabError(f"{value!r} is not a time in whole seconds, such as 90, 10m, 2h or 1h30m.") from None


def per_core(value: object) -> int | None:
    """2 for `2xcores`, 1 for `cores`, and None for anything else."""
    match = re.fullmatch(r"(?:([1-9]\d{0,2}) ?[x×*] ?)?cores", _words(value))
    return match and int(match[1] or 1)


def share(value: object) -> float:
    """`5%`, `5` and `0.05` are all five percent."""
    match = re.fullmatch(r"(\d{1,3}(?:[.,]\d{0,9})?|\.\d{1,9}) ?(%?)", _words(value))
    if not match or (number := float(match[1].replace(",", "."))) >= 100:
        raise LabError(f"{value!r} is not a share below 100%, such as 5% or 0.05.")
    return number / 100 if match[2] or number >= 1 else number


def truth(value: object) -> bool:
    if _words(value) not in _TRUTH:
        raise LabError(f"{value!r} is neither yes nor no.")
    return _TRUTH[_words(value)]


def names(value: object) -> tuple[str, ...]:
    """A list, or one text with commas."""
    items = value if isinstance(value, list | tuple) else str(value).strip().strip("[]").split(",")
    return tuple(dict.fromkeys(name for item in items if (name := str(item).strip().strip("'\""))))


def choice(kind: str, choices: tuple[str, ...]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if value is None:
            raise LabError(f"It has no value. The choices are {', '.join(choices)}.")
        if (word := _words(value)) not in choices:
            raise unknown(kind, str(value), choices)
        return word

    return read


def one_of(kind: str, choices: tuple[str, ...]) -> BeforeValidator:
    return BeforeValidator(choice(kind, choices))


def within(read: Callable[[object], int], least: int, most: int) -> Callable[[object], int]:
    def checked(value: object) -> int:
        if not least <= (number := int(read(value))) <= most:
            raise LabError(f"{value} is out of range. Give a value from {least:,} to {most:,}.")
        return number

    return checked


def _is_round(digits: str) -> bool:
    return len(digits.rstrip("0")) == 1 or int(digits).bit_count() == 1


def listed_values(text: str, always: bool = False) -> list[str]:
    """The values of `1,2,4` or `[1, 2, 4]`. `10,240` is one number.

    `100,400` could be either. It is a list if `always` is set, or if its parts are round numbers in rising order.
    """
    parts = [part.strip() for part in text.strip().removeprefix("[").removesuffix("]").split(",") if part.strip()]
    if not re.fullmatch(r"\d{1,3}(,\d{3})+", text.strip()):
        return parts
    if any(part.startswith("0") for part in parts):
        return [text]
    numbers = list(map(int, parts))
    is_rising = numbers == sorted(set(numbers))
    is_plausible = is_rising and all(map(_is_round, parts)) and (numbers[0] > 9 or len(parts) > 2)
    return parts if always or is_plausible else [text]


def has_doubtful_commas(text: str) -> bool:
    """Whether they could separate either values or thousands."""
    return bool(re.fullmatch(r"\d{1,3}(,[1-9]\d\d)+", text))


Count = Annotated[int, BeforeValidator(count)]
Bytes = Annotated[int, BeforeValidator(size_bytes)]
Seconds = Annotated[int, BeforeValidator(seconds)]
Truth = Annotated[bool, BeforeValidator(truth)]
Names = Annotated[tuple[str, ...], BeforeValidator(names)]
