"""The variables of a run. docs/variables.md describes each."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rockslab.build.pin import known_release
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.scenario.flags import Flags
from rockslab.scenario.model import Figure, Positive, SizeName, Time
from rockslab.values import Names, Seconds, Truth, listed_values, names

Text = Annotated[str, BeforeValidator(lambda value: str(value).strip())]
Threads = Annotated[Positive, Field(le=10_000)]


def _versions(value: object) -> tuple[str, ...]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, float) and known_release(f"{item}0"):
            raise LabError(f'YAML reads both {item} and {item}0 as the number {item}. Put it in quotes: "{item}0".')
    return names(value)


def _program_name(text: str) -> str:
    """Makefiles hand the compiler's name to a shell."""
    if not re.fullmatch(r"(/[\w.+/-]+|\w[\w.+-]*)?", text):
        raise LabError(f"{text!r} is not the name or the full path of one program, such as g++-13. It takes no flags.")
    return text


class Settings(Model):
    """The same for all hosts."""

    scenarios: Names = ()
    size: SizeName = "quick"
    rocksdb: Annotated[tuple[str, ...], BeforeValidator(_versions)] = ()
    rocksdb_repo: Text = ""
    compiler: Annotated[Text, AfterValidator(_program_name)] = ""
    repeats: Annotated[Positive, Field(le=1000)] | None = None
    keys: Positive | None = None
    duration: Time | None = None
    threads: Threads | None = None
    thread_counts: tuple[Threads, ...] = ()
    """`threads`, where that is a list."""
    variant: Names = ()
    share_loads: Truth = True
    time_limit: Time | None = None
    flags: Flags = {}
    label: Annotated[Text, Field(max_length=200)] = ""
    results_dir: Text = ""
    detach: Truth = False
    resume: Text = ""
    rerun: Text = ""
    engine_variables: dict[str, Any] = {}
    """Those that engines declare in `Engine.variables`, as given."""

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

    @classmethod
    def variables(cls) -> list[str]:
        return [name for name in cls.model_fields if name not in ("engine_variables", "thread_counts")]


class HostSettings(Model):
    """May differ from host to host."""

    data_dir: Text = ""
    wal_dir: Text = ""
    cache_dir: Text = ""
    state_dir: Text = ""
    lock_name: Annotated[Text, Field(min_length=1, max_length=80)] = "rockslab"
    hang_limit: Time = 900
    reconnect_limit: Seconds = 600
    price: Annotated[Figure, Field(gt=0)] | None = None
