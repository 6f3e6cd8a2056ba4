"""The variables of a run. docs/variables.md describes each."""

import re
import shlex
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rockslab import values
from rockslab.build.pin import known_release
from rockslab.command_lines import extra_variables
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.request.flags import Flags
from rockslab.request.model import Figure, Positive, SizeName, Time, read_settle
from rockslab.values import Names, Seconds, Truth, listed_values, names

Text = Annotated[str, BeforeValidator(lambda value: str(value).strip())]


def _threads(value: object) -> int | str:
    if str(value).strip().lower() == values.BEST:
        return values.BEST
    if factor := values.per_core(value):
        return "cores" if factor == 1 else f"{factor}xcores"
    return values.within(values.count, 1, 10_000)(value)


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
    if isinstance(value, str) and len(listed_values(value)) > 1 and values.comma_reading("", value):
        raise values.Ambiguous(value, value.replace(",", ""), _as_sweep("num", value))
    return value


def _words(value: object) -> object:
    return list(map(str, value)) if isinstance(value, list | tuple) else shlex.split(str(value))


Threads = Annotated[int | str, BeforeValidator(_threads)]


def _versions(value: object) -> tuple[str, ...]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, float) and known_release(f"{item}0"):
            raise LabError(f'YAML reads both {item} and {item}0 as the number {item}. Put it in quotes: "{item}0".')
    return names(value)


def _settle(value: object) -> str:
    """Empty leaves it to the scenario."""
    if value == "":
        return ""
    overwrite = read_settle(value)
    return "no" if overwrite is None else f"{100 * overwrite:g}%" if overwrite else "yes"


def _allocators(value: object) -> tuple[str, ...]:
    return tuple(map(values.choice("allocator", ("jemalloc", "glibc", "tcmalloc")), names(value)))


def _flag_sets(value: object) -> tuple[str, ...]:
    """Commas separate the sets of an A/B run, but for those inside `-Wl,x`. Makefiles hand the flags to a shell."""
    words = (
        value
        if isinstance(value, list | tuple)
        else re.sub(r"-W[alp],\S+", lambda m: m[0].replace(",", "\0"), str(value)).split(",")
    )
    sets = [" ".join(str(word).replace("\0", ",").split()) for word in words]
    for flags in sets:
        if not re.fullmatch(r"default|(-[\w=,.+:/-]+ ?)+", flags):
            raise LabError(f"{flags!r} is neither `default` nor flags such as `-O3 -flto`, without quotes.")
    return tuple(dict.fromkeys(sets))


def _program_name(text: str) -> str:
    """Makefiles hand the compiler's name to a shell."""
    if not re.fullmatch(r"(/[\w.+/-]+|\w[\w.+-]*)?", text):
        raise LabError(f"{text!r} is not the name or the full path of one program, such as g++-13. It takes no flags.")
    return text


def _profile(text: str) -> str:
    if text.lower() not in ("", "cpu", "no", "none", "false"):
        raise LabError(f"There is no profile {text!r}. Use profile=cpu, or leave it out.")
    return "cpu" if text.lower() == "cpu" else ""


SET_THROUGH = {"thread_counts": "threads", "until_steady": "duration", "size_is_open": "budget"}
"""The fields that are no variables, each with the variable that sets it."""
FOR_EACH_HOST = (
    *("threads", "thread_counts", "duration", "keys", "flags", "variant", "repeats", "time_limit", "share_loads"),
    *("until_steady", "compiler", "settle", "engine_variables"),
)


class Settings(Model):
    """What to run. The variables in `FOR_EACH_HOST` may differ from host to host."""

    scenarios: Names = ()
    size: SizeName = "quick"
    rocksdb: Annotated[tuple[str, ...], BeforeValidator(_versions)] = ()
    rocksdb_repo: Text = ""
    compiler: Annotated[str, BeforeValidator(lambda value: ",".join(map(_program_name, names(value))))] = ""
    allocator: Annotated[tuple[str, ...], BeforeValidator(_allocators)] = ()
    cxxflags: Annotated[tuple[str, ...], BeforeValidator(_flag_sets)] = ()
    settle: Annotated[str, BeforeValidator(_settle)] = ""
    repeats: Annotated[Positive, Field(le=1000)] | None = None
    precision: Annotated[float, BeforeValidator(_precision)] | None = None
    """A share: 0.02 for `precision=2%`. `repeats` is then the upper limit."""
    budget: Annotated[int, BeforeValidator(_budget)] | None = None
    size_is_open: bool = False
    """There is a budget, and the user left the size to it."""
    keys: Annotated[Positive | None, BeforeValidator(_keys)] = None
    duration: Annotated[Time | None, BeforeValidator(_one_number)] = None
    until_steady: bool = False
    """`duration=auto`."""
    threads: Threads | None = None
    thread_counts: tuple[Threads, ...] = ()
    """`threads`, where that is a list."""
    variant: Names = ()
    share_loads: Truth = True
    time_limit: Annotated[Time | None, BeforeValidator(_one_number)] = None
    flags: Flags = {}
    profile: Annotated[Text, AfterValidator(_profile)] = ""
    label: Annotated[Text, Field(max_length=200)] = ""
    results_dir: Text = ""
    detach: Truth = False
    resume: Text = ""
    rerun: Text = ""
    engine_variables: dict[str, Any] = {}
    """The variables that engines declare in `Engine.variables`, as given."""

    @model_validator(mode="before")
    @classmethod
    def _list_threads(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not data.get("threads"):
            return data
        given = data["threads"]
        counts = given if isinstance(given, list) else listed_values(str(given), always=True)
        return data | (
            {"threads": None, "thread_counts": counts} if len(counts) > 1 else {"threads": (*counts, given)[0]}
        )

    @model_validator(mode="before")
    @classmethod
    def _leave_open(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if str(data.get("duration")).strip().lower() == "auto":
            data = data | {"duration": None, "until_steady": True}
        return data | {"size_is_open": True} if data.get("budget") and "size" not in data else data

    @classmethod
    def variables(cls) -> list[str]:
        return [name for name in cls.model_fields if name != "engine_variables" and name not in SET_THROUGH]


class HostSettings(Model):
    """Where and how a host runs it."""

    data_dir: Text = ""
    wal_dir: Text = ""
    cache_dir: Text = ""
    state_dir: Text = ""
    lock_name: Annotated[Text, Field(min_length=1, max_length=80)] = "rockslab"
    command_prefix: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    hang_limit: Time = 900
    reconnect_limit: Seconds = 600
    price: Annotated[Figure, Field(gt=0)] | None = None
