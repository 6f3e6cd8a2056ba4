"""The types of those variables in settings.py that need more than values.py gives."""

import re
import shlex
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from rockslab import values
from rockslab.build.pin import known_release
from rockslab.command_lines import extra_variables
from rockslab.errors import LabError
from rockslab.request.model import MemoryShare, Positive, Time
from rockslab.request.variables import Text
from rockslab.values import listed_values, names

ALLOCATORS = ("jemalloc", "glibc", "tcmalloc")
_MOST_INSTANCES = 256


def _threads(value: object) -> int | str:
    if str(value).strip().lower() == values.BEST:
        return values.BEST
    if factor := values.per_core(value):
        return "cores" if factor == 1 else f"{factor}xcores"
    return values.within(values.count, 1, 10_000)(value)


def _instance_counts(value: object) -> tuple[str, ...]:
    typed = value if isinstance(value, list | tuple) else listed_values(str(value), always=True)
    counts = map(values.within(values.count, 1, _MOST_INSTANCES), typed)
    return tuple(dict.fromkeys(map(str, counts)))


def _as_sweep(flag: str, numbers: str) -> str:
    return extra_variables(flags={flag: f"[{numbers}]"}) + " for a sweep"


def _one_number(value: object) -> object:
    """A time takes no list, so digits that look like one are more likely a mistake than a large number."""
    if re.fullmatch(r"[1-9]\d{1,2}(,[1-9]\d\d)+", text := str(value).strip()):
        raise values.Ambiguous(text, text.replace(",", ""), _as_sweep("duration", text))
    return value


def _precision(value: object) -> float:
    if isinstance(value, str) and re.fullmatch(r"0?[.,][1-9]\d*", value.strip()):
        raise values.Ambiguous(value, f"{value}%", f"{values.share(value):.0%}")
    if not 0.002 <= (share := round(values.share(value), 6)) <= 0.3:
        raise LabError(f"{value} is out of range. Give a value from 0.2% to 30%.")
    return share


def _budget(value: object) -> int:
    if (seconds := values.seconds(value)) < 60:
        raise LabError(f"{seconds} s is too short for a run. Give at least 1m, with a unit: budget=10m, budget=2h.")
    return seconds


def _keys(value: object) -> object:
    if isinstance(value, float) and value < 1000 and value.is_integer():  # YAML made it of `1.000`.
        return f"{value:.3f}"
    if isinstance(value, str) and len(listed_values(value)) > 1 and values.has_doubtful_commas(value):
        raise values.Ambiguous(value, value.replace(",", ""), _as_sweep("num", value))
    return value


def _words(value: object) -> object:
    return list(map(str, value)) if isinstance(value, list | tuple) else shlex.split(str(value))


def _versions(value: object) -> tuple[str, ...]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, float) and known_release(f"{item}0"):
            raise LabError(f'YAML reads both {item} and {item}0 as the number {item}. Put it in quotes: "{item}0".')
    return names(value)


def _allocators(value: object) -> tuple[str, ...]:
    return tuple(map(values.choice("allocator", ALLOCATORS), names(value)))


def _flag_sets(value: object) -> tuple[str, ...]:
    """Commas separate the sets of an A/B run, but for those inside `-Wl,x`. Makefiles hand the flags to a shell."""
    if isinstance(value, list | tuple):
        words = [str(word) for word in value]
    else:
        guarded = re.sub(r"-W[alp],\S+", lambda flag: flag[0].replace(",", "\0"), str(value))
        words = [word.replace("\0", ",") for word in guarded.split(",")]
    sets = [" ".join(word.split()) for word in words]
    for flags in sets:
        if not re.fullmatch(r"default|(-[\w=,.+:/-]+ ?)+", flags):
            raise LabError(f"{flags!r} is neither `default` nor flags such as `-O3 -flto`, without quotes.")
    return tuple(dict.fromkeys(sets))


def _program_name(text: str) -> str:
    """Makefiles hand the compiler's name to a shell."""
    if not re.fullmatch(r"(/[\w.+/-]+|\w[\w.+-]*)?", text):
        raise LabError(f"{text!r} is not the name or the full path of one program, such as g++-13. It takes no flags.")
    return text


def _compilers(value: object) -> str:
    return ",".join(map(_program_name, names(value)))


def _profile(text: str) -> str:
    if text.lower() not in ("", "cpu", "no", "none", "false"):
        raise LabError(f"There is no profile {text!r}. Use profile=cpu, or leave it out.")
    return "cpu" if text.lower() == "cpu" else ""


Threads = Annotated[int | str, BeforeValidator(_threads)]
InstanceCounts = Annotated[tuple[str, ...], BeforeValidator(_instance_counts)]
KeyCount = Annotated[Positive | None, BeforeValidator(_keys)]
OneTime = Annotated[Time | None, BeforeValidator(_one_number)]
Precision = Annotated[float, BeforeValidator(_precision)]
"""A share: 0.02 for `2%`."""
BudgetSeconds = Annotated[int, BeforeValidator(_budget)]
Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Versions = Annotated[tuple[str, ...], BeforeValidator(_versions)]
MemoryShares = Annotated[tuple[MemoryShare, ...], BeforeValidator(names)]
Allocators = Annotated[tuple[str, ...], BeforeValidator(_allocators)]
FlagSets = Annotated[tuple[str, ...], BeforeValidator(_flag_sets)]
Compilers = Annotated[str, BeforeValidator(_compilers)]
"""With commas between."""
ProfileKind = Annotated[Text, AfterValidator(_profile)]
