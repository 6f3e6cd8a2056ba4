"""The inventory's `tuning` variable. docs/hosts.md describes each key."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated

import yaml
from pydantic import BeforeValidator

from rockslab import values
from rockslab.errors import LabError, unknown
from rockslab.model import Model

_MOST_CPUS = 8192
_MOST_READ_AHEAD_BYTES = 1 << 30
_HUGE_PAGES = ("always", "madvise", "never")


def _word(value: object) -> str:
    word = str(value).strip().lower()
    if isinstance(value, bool) or not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", word):
        raise LabError(f"{value!r:.80} is not a name such as the kernel gives, like `performance` or `none`.")
    return word


def _huge_pages(value: object) -> str:
    """YAML turns `off` into false."""
    if (word := str(value).strip().lower()) in _HUGE_PAGES:
        return word
    try:
        return "always" if values.truth(value) else "never"
    except LabError:
        raise unknown("mode", word[:80], _HUGE_PAGES) from None


def _swappiness(value: object) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", str(value).strip()) or int(str(value)) > 200:
        raise LabError(f"{value!r:.80} is not a whole number from 0 to 200.")
    return int(str(value))


def _read_ahead(value: object) -> int:
    size = values.size_bytes(value)
    # The kernel counts it in KiB and blockdev in sectors, so a bare number means three things to three people.
    if size and str(value).strip()[-1].isdigit():
        raise LabError(f"{value} has no unit. Write it as {value}K, if it counts KiB.")
    if size % 4096 or size > _MOST_READ_AHEAD_BYTES:
        raise LabError(f"Read-ahead is a multiple of 4K up to 1G, such as 0, 128K or 4M, not {value}.")
    return size


def numbers(value: object) -> tuple[int, ...]:
    """A list of CPUs or nodes as the kernel writes it, such as `0-7,16-23`, or as a YAML list."""
    members: set[int] = set()
    text = re.sub(" ?[-–] ?", "-", " ".join(",".join(values.names(value)).split()))
    for part in re.split("[, ]", text):
        match = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) < _MOST_CPUS:
            raise LabError(f"{value!r:.80} is not a list of numbers below {_MOST_CPUS}, such as 3 or 0-7,16-23.")
        members.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(members))


def show_numbers(members: Iterable[int]) -> str:
    spans: list[list[int]] = []
    for number in sorted(members):
        if not spans or number != spans[-1][-1] + 1:
            spans.append([])
        spans[-1].append(number)
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


Word = Annotated[str, BeforeValidator(_word)]
Numbers = Annotated[tuple[int, ...], BeforeValidator(numbers)]


class Wanted(Model):
    governor: Word | None = None
    transparent_hugepages: Annotated[str, BeforeValidator(_huge_pages)] | None = None
    swappiness: Annotated[int, BeforeValidator(_swappiness)] | None = None
    scheduler: Word | None = None
    read_ahead: Annotated[int, BeforeValidator(_read_ahead)] | None = None
    cpus: Numbers | None = None
    numa_bind: Numbers | None = None
    numa_interleave: values.Truth = False
    drop_caches: values.Truth = False
    trim: values.Truth = False
    drive_logs: values.Truth = True


def read_wanted(value: object) -> Wanted:
    """`-e tuning=...` gives text, and `no` there switches the inventory's off. A key with no value is left alone."""
    if isinstance(value, str):
        try:
            value = yaml.load(value[:10_000], yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            raise LabError(f"tuning: {value!r:.80} is not YAML. Write it as {{governor: performance}}.") from None
    if not value or str(value).lower() in ("no", "off", "false", "none"):
        return Wanted()
    if not isinstance(value, Mapping):
        raise LabError(
            f"tuning: Expected settings, such as {{governor: performance}}, not {value!r:.80}. "
            f"The keys are {', '.join(Wanted.model_fields)}."
        )
    given = {
        key: setting for key, setting in value.items() if setting not in (None, "") or key not in Wanted.model_fields
    }
    return Wanted.read(given, "tuning")
