"""What a scenario file holds. docs/scenarios.md is the guide."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.request.flags import Flags
from rockslab.values import Ambiguous, Bytes, Count, Names, Seconds, Truth, one_of, share, truth

DEFAULT_ENGINE = "db_bench"
BASELINE = "disk baseline"
"""The name of the fio scenario that goes with a disk benchmark."""
ALL_IN_MEMORY = "all"
"""The `memory_share` of a cached run."""
SIZES = ("quick", "fit", "published")
STORAGE_KINDS = ("tmpfs", "disk", "spinning", "raid0", "nvme")


def _name(text: str) -> str:
    if not re.fullmatch(r"\w[\w .+-]{0,79}", text):
        raise LabError(f"{text!r} cannot be a name. Use at most 80 letters, digits, dots and dashes.")
    return text


def _figure(value: object) -> object:
    text = "".join(str(value).split())
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text):
        return text.replace(",", "")
    return float(text[:-1]) / 100 if re.fullmatch(r"\d+(\.\d+)?%", text) else text


Name = Annotated[str, AfterValidator(_name)]
Figure = Annotated[float, BeforeValidator(_figure)]
SizeName = Annotated[str, one_of("size", SIZES)]
Role = Annotated[str, one_of("use of storage", ("data", "wal"))]
StorageKind = Annotated[str, one_of("kind of storage", STORAGE_KINDS)]
Positive = Annotated[Count, Field(gt=0)]
Time = Annotated[Seconds, Field(gt=0)]


def _settle(value: object) -> str:
    value = value.get("overwrite", value) if isinstance(value, dict) else value
    if value is None or value == "":
        return ""
    if not ("%" in str(value) or "." in str(value)):
        return "yes" if truth(value) else "no"
    overwrite = share(value)
    return f"{100 * overwrite:g}%" if overwrite else "yes"


def _memory_share(value: object) -> str:
    text = "".join(str(value).lower().split())
    if text in ("", ALL_IN_MEMORY):
        return text
    if text in ("no", "none", "off", "false"):
        return "no"
    if text == "1":
        raise Ambiguous(text, "1%", "100%")
    match = re.fullmatch(r"(\d{1,5}(?:\.\d{0,9})?|\.\d{1,9})(%?)", text)
    if not match or not (number := float(match[1])):
        raise LabError(f"{value!r} is neither a share of the data such as 10%, nor `all` or `no`.")
    is_percent = match[2] or (number > 1 and "." not in text)
    return f"{number if is_percent else 100 * number:g}%"


Settle = Annotated[str, BeforeValidator(_settle)]
"""`yes`, `no`, or the share of the keys to overwrite first, such as `10%`. Empty leaves it to the lab."""
MemoryShare = Annotated[str, BeforeValidator(_memory_share)]
"""A percentage, `all` or `no`. Empty where none is given."""


def fraction(percentage: str) -> float:
    """Of a `Settle` or a `MemoryShare`. It is 0 for a word."""
    return float(percentage[:-1]) / 100 if percentage.endswith("%") else 0.0


class Machine(Model):
    cpu: str = ""
    cores: Positive | None = None
    threads: Positive | None = None
    memory: Bytes | None = None
    system: str = ""
    storage: str = ""


class Publication(Model):
    """The report that a scenario comes from."""

    title: str
    url: str = ""
    rocksdb: str = ""
    machine: Machine = Machine()


class Expectation(Model):
    hit_rate: Annotated[Figure, Field(ge=0, le=1)] | None = None


class Step(Model):
    engine: str = ""
    """The scenario's, unless given. The steps of one engine share a database."""
    flags: Flags = {}
    env: dict[Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")], Annotated[str, BeforeValidator(str)]] = {}
    timed: Truth = True
    """An untimed step only prepares. It is checked, and is reported only when it fails."""
    time_limit: Time | None = None
    expect: Expectation = Expectation()
    published: dict[str, Figure] = {}
    """Figures by metric name."""
    note: str = ""


class Size(Model):
    """Upper bounds for one size, its default repeats, and flags for the steps of the scenario's own engine."""

    keys: Positive | None = None
    duration: Time | None = None
    time_limit: Time | None = None
    repeats: Positive = 1
    flags: Flags = {}
    steps: dict[Name, Flags] = {}
    """Flags for single steps, of any engine."""


class Variant(Model):
    flags: Flags = {}
    steps: dict[Name, Flags] = {}
    """Flags for single steps, of those scenarios that have them."""


class TreeFigures(Model):
    write_amp: Figure
    size_bytes: Figure
    levels: Count
    """Those below level 0 that hold files."""
    compression_ratio: Figure
    stall_share: Figure


class Original(Model):
    """The column family that `rockslab import` has copied from a LOG."""

    figures: TreeFigures
    column_family: str = ""
    options_file: str = ""
    """The copy does not run with it. `rockslab tune` makes its changes to the text of this file."""


class Scenario(Model):
    name: Name
    suite: str = ""
    title: str = ""
    engine: str = DEFAULT_ENGINE
    view: str = ""
    """The module of rockslab/report/views/ that presents it; the engine's name, unless given."""
    rocksdb: Names = ("7.8.3",)
    source: Publication | None = None
    original: Original | None = None
    notes: tuple[str, ...] = ()
    storage: dict[Role, StorageKind] = {"data": "disk"}
    flags: Flags = {}
    """Shared by the steps of the scenario's own engine."""
    steps: Annotated[dict[Name, Step], Field(min_length=1, max_length=1000)]
    sizes: dict[SizeName, Size] = {}
    variants: dict[Name, dict[Name, Variant]] = {}
    """By axis, then by name. Of each axis the first runs, unless the variable `variant` names others."""
    settle: Settle = ""
    memory_share: MemoryShare = ""
    budget: Time | None = None
    """The default of the variable, for a whole run."""
    extra: dict[str, Any] = {}
    """Whatever else the engine needs, which the engine checks."""
    changes: tuple[Deviation, ...] = ()
    """How it differs from the published scenario that it extends. The lab fills this in."""

    @model_validator(mode="before")
    @classmethod
    def _of_format_1(cls, data: Any) -> Any:
        """There, the paced driver's `extra` said where the data is."""
        extra = data.get("extra") if isinstance(data, dict) else None
        if not isinstance(extra, dict) or not extra.keys() & {"memory_share", "data_is"}:
            return data
        memory_share = {"in-memory": ALL_IN_MEMORY, "on-disk": "10%"}.get(str(extra.get("data_is")), "")
        if given := extra.get("memory_share"):
            memory_share = given if "%" in str(given) else f"{100 * float(given):g}%"
        others = {name: value for name, value in extra.items() if name not in ("memory_share", "data_is")}
        return data | {"extra": others, "memory_share": memory_share}

    def engines(self) -> list[str]:
        return list(dict.fromkeys(step.engine or self.engine for step in self.steps.values()))

    def steps_of(self, engine: str) -> dict[str, Step]:
        """One engine's steps, each with all of its flags."""
        shared = self.flags if engine == self.engine else {}
        return {
            name: step.but(engine=engine, flags=shared | step.flags)
            for name, step in self.steps.items()
            if (step.engine or self.engine) == engine
        }
