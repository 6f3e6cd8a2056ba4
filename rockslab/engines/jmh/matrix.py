"""The flags of a JMH step, and the benchmarks that they multiply out to."""

import re
from collections.abc import Callable
from itertools import product
from math import prod
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from rockslab.errors import LabError, unknown
from rockslab.model import Model
from rockslab.values import Count, Seconds, choice, count, names, seconds, size_bytes, within

GET_METHODS = ("get", "preallocatedGet", "preallocatedByteBufferGet")
BATCH_METHODS = ("multiGet10", "multiGetByteBuffers")
COMPRESSIONS = ("none", "snappy", "lz4", "zstd", "zlib")
MAX_DATA_SETS = 500
_JAVA_INT = 2**31 - 1


def _each(read: Callable[[str], object]) -> BeforeValidator:
    return BeforeValidator(lambda value: tuple(dict.fromkeys(map(read, names(value)))))


def _each_within(read: Callable[[object], int], low: int, high: int) -> BeforeValidator:
    def one(text: str) -> int:
        if re.fullmatch(r"0\d\d", text):
            raise LabError("Commas separate the values here, as in JMH. Write 1,000 as 1000 or 1k.")
        return within(read, low, high)(text)

    return _each(one)


def _method(text: str) -> str:
    known = {name.lower(): name for name in GET_METHODS + BATCH_METHODS}
    if (name := text.rpartition(".")[2].lower()) not in known:
        raise unknown("method", text, known.values())
    return known[name]


def extra_families(text: str) -> int:
    """The families besides the default one, from JMH's `20_column_families` or a plain `20`."""
    if not (match := re.fullmatch(r"(no|\d{1,3})(_column_famil(y|ies))?", text.lower())):
        raise LabError(f"{text!r} is neither no_column_family nor like 20_column_families, with at most 999.")
    return 0 if match[1] == "no" else int(match[1])


def _families(text: str) -> str:
    extra = extra_families(text)
    return {0: "no_column_family", 1: "1_column_family"}.get(extra, f"{extra}_column_families")


class DataSet(NamedTuple):
    """The fields are JMH's parameters, and so carry the published names."""

    columnFamilyTestType: str
    keyCount: int
    keySize: int
    valueSize: int
    blockCacheSize: int
    compression: str = "snappy"

    @property
    def families(self) -> int:
        return 1 + extra_families(self.columnFamilyTestType)

    def params(self) -> dict[str, str]:
        return {name: str(value) for name, value in self._asdict().items()}


class Matrix(Model):
    """The defaults are those of JMH, and the parameters of the published before and after."""

    methods: Annotated[tuple[str, ...], _each(_method), Field(min_length=1)] = GET_METHODS
    columnFamilyTestType: Annotated[tuple[str, ...], _each(_families), Field(min_length=1)] = ("no_column_family",)
    keyCount: Annotated[tuple[int, ...], _each_within(count, 1, _JAVA_INT), Field(min_length=1)] = (1000,)
    keySize: Annotated[tuple[int, ...], _each_within(size_bytes, 4, 1 << 20), Field(min_length=1)] = (128,)
    valueSize: Annotated[tuple[int, ...], _each_within(size_bytes, 8, 1 << 30), Field(min_length=1)] = (32768,)
    multiGetSize: Annotated[tuple[int, ...], _each_within(count, 1, 10**6), Field(min_length=1)] = (10,)
    blockCacheSize: Annotated[tuple[int, ...], _each_within(size_bytes, 1, 1 << 50), Field(min_length=1)] = (8 << 20,)
    compression: Annotated[tuple[str, ...], _each(choice("compression", COMPRESSIONS)), Field(min_length=1)] = (
        "snappy",
    )
    forks: Annotated[Count, Field(gt=0, le=1000)] = 5
    threads: Annotated[Count, Field(gt=0, le=10_000)] = 1
    warmup: Seconds = 50
    """Of each fork, shared among its `warmup_iterations`."""
    warmup_iterations: Annotated[Count, Field(le=1000)] = 5
    duration: Annotated[Seconds, Field(gt=0, le=86400)] = 50
    """Of each fork, shared among its `iterations`."""
    iterations: Annotated[Count, Field(gt=0, le=1000)] = 5
    prof: Literal["none", "gc"] = "none"

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if (data_sets := prod(len(getattr(self, name)) for name in DataSet._fields)) > MAX_DATA_SETS:
            raise LabError(f"The parameters make {data_sets:,} data sets; the limit is {MAX_DATA_SETS}. Give fewer.")
        if self.times_batches and min(self.multiGetSize) >= max(self.keyCount):
            raise LabError(
                f"A batch of {min(self.multiGetSize):,} is not smaller than the {max(self.keyCount):,} keys, so there "
                "is nothing to time. Lower multiGetSize or raise keyCount."
            )
        if self.prof == "gc" and not (self.warmup and self.warmup_iterations):
            raise LabError("Without a warm-up, prof=gc would count what the set-up allocates. Raise `warmup`.")
        return self

    @property
    def times_batches(self) -> bool:
        return any(method in BATCH_METHODS for method in self.methods)

    def data_sets(self) -> list[DataSet]:
        return [DataSet(*values) for values in product(*(getattr(self, name) for name in DataSet._fields))]

    def batches(self, data: DataSet) -> list[int]:
        return [size for size in self.multiGetSize if self.times_batches and size < data.keyCount]

    def benchmarks(self, data: DataSet) -> list[tuple[str, dict[str, str]]]:
        """Each method with each set of parameters that it takes on this data."""
        batches = [{"multiGetSize": str(size)} for size in self.batches(data)]
        return [
            (method, data.params() | batch)
            for method in self.methods
            for batch in (batches if method in BATCH_METHODS else [{}])
        ]


def normalise(flags: dict[str, str]) -> dict[str, str]:
    """`key_count` is `keyCount`, and the two flags that the plan bounds are plain numbers."""
    known = {name.lower().replace("_", ""): name for name in Matrix.model_fields}
    named = {known.get(name.lower().replace("_", ""), name): value for name, value in flags.items()}
    readers = {"duration": seconds, "threads": count}
    return named | {name: str(read(named[name])) for name, read in readers.items() if name in named}
