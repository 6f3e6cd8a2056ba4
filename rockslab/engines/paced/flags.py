"""A step's flags and the driver's variables: how people type them, and what they may be."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field

from rockslab.engines.paced.shares import OPERATIONS, Numbers, mix_text, read_mix
from rockslab.engines.preconditioning import PreconditionVariables
from rockslab.engines.rocksdb.option_values import read_options, write_options
from rockslab.engines.rocksdb.user_options import OptionsVariables
from rockslab.engines.rocksdb.value_size import VALUE_SIZE
from rockslab.errors import LabError
from rockslab.request.variables import Text, Variable, Variables
from rockslab.values import Bytes, Count, Seconds, Truth, count, one_of, size_bytes, truth, within

SUSTAINED = "sustained"
KEY_NUMBER_BYTES, MOST_KEY_BYTES, LEAST_VALUE_BYTES = 8, 256, 8
_FIXED_KEY_BYTES = {"per-thread": 16, "ycsb": 23}
SIZED_KEY_FORMATS = ("random", "ordered")
_DISTRIBUTIONS = ("uniform", "zipfian", "scrambled", "latest")

_MICROSECONDS = {"us": 1, "µs": 1, "μs": 1, "ms": 1000, "s": 10**6}


def _latency_us(value: object) -> int:
    text = "".join(str(value).lower().split())
    if text in ("0", "no", "off", "none"):
        return 0
    match = re.fullmatch(r"(\d{1,10}(?:\.\d{0,9})?|\.\d{1,9})(us|µs|μs|ms|s)(?:ecs?)?", text)
    if not match or (limit := Decimal(match[1]) * _MICROSECONDS[match[2]]) < 1:
        raise LabError(f"{value!r} is not a latency of 1 µs or more with its unit, such as 500us or 2ms.")
    return round(limit)


def _rate(value: object) -> int | str:
    text = re.sub(r"\s*(ops)?\s*/\s*s(ec)?$", "", str(value).strip().lower())
    if text == SUSTAINED:
        return SUSTAINED
    if text[:1].isalpha():
        raise LabError(f"{value!r} is neither a whole number of ops/s, such as 50k, nor `{SUSTAINED}`.")
    return within(count, 0, 10**9)(text)


def _distribution(value: object) -> object:
    name = re.sub("[-_ ]", "", str(value).lower())
    return {"zipf": "zipfian", "scrambledzipfian": "scrambled"}.get(name, value)


def _value_size(value: object) -> str:
    return str(Numbers.read(value, within(size_bytes, LEAST_VALUE_BYTES, 2**26)))


def _scan_length(value: object) -> str:
    return str(Numbers.read(value, within(count, 1, 10**6)))


_Percent = Annotated[float, BeforeValidator(lambda value: str(value).rstrip("% ")), Field(ge=0, le=100)]


def _variable(help: str, choices: tuple[str, ...] = ()) -> Variable:
    return Variable(help, for_each_host=True, default_in_words="the scenario's", choices=choices)


class FlagVariables(Variables):
    """The flags that are variables too. Each variable sets the flag of its name."""

    rate: Annotated[
        int | str,
        BeforeValidator(_rate),
        _variable(
            "The target ops/s of all threads together. 0 turns pacing off, and "
            "[`sustained`](method.md#the-sustained-rate) finds the highest rate that can be held for ever.",
            (SUSTAINED,),
        ),
    ] = 0
    write_percent: Annotated[_Percent, _variable("The share of requests that insert a key.")] = 0
    mix: Annotated[
        str,
        BeforeValidator(mix_text),
        _variable("[The share of each operation](workloads.md#your-mix), such as `read:90+scan:10`."),
    ] = ""
    scan_length: Annotated[
        str, BeforeValidator(_scan_length), _variable("The rows in a scan: a number, a range, or shares of them.")
    ] = "1-100"
    value_size: Annotated[str, BeforeValidator(_value_size), VALUE_SIZE] = "4000"
    distribution: Annotated[
        str,
        one_of("distribution", _DISTRIBUTIONS),
        BeforeValidator(_distribution),
        _variable("How a request chooses its key: `uniform`, `zipfian`, `scrambled` or `latest`.", _DISTRIBUTIONS),
    ] = "uniform"
    p99_limit: Annotated[
        int,
        BeforeValidator(_latency_us),
        Field(le=3600 * 10**6),
        _variable(
            "Finds the highest lasting rate with [a p99 within this](method.md#the-sustained-rate), such as `2ms`."
        ),
    ] = 0
    """In µs."""


class PacedVariables(FlagVariables, OptionsVariables, PreconditionVariables):
    def flags(self) -> dict[str, str]:
        """Those that the user set."""
        given = [name for name in FlagVariables.declared() if name in self.model_fields_set]
        return {name: _text(name, getattr(self, name)) for name in given}


class Flags(FlagVariables):
    threads: Annotated[Count, Field(ge=1, le=1000)] = 8
    keys: Annotated[Count, Field(ge=1, le=10**11)] = 1_000_000
    key_format: Annotated[str, one_of("format of keys", (*_FIXED_KEY_BYTES, *SIZED_KEY_FORMATS))] = "per-thread"
    key_size: Annotated[Bytes, Field(ge=KEY_NUMBER_BYTES, le=MOST_KEY_BYTES)] = 16
    key_prefix: Bytes = 0
    compression_ratio: Annotated[float, Field(ge=0.01, le=1)] = 1
    multiget_keys: Annotated[Count, Field(ge=1, le=10_000)] = 16
    batch_size: Annotated[Count, Field(ge=1, le=100_000)] = 1
    wal: Truth = True
    sync_percent: _Percent = 0
    duration: Annotated[Seconds, Field(ge=1, le=30 * 86400)] = 30
    requests: Annotated[Count, Field(le=10**15)] = 0
    """The workload ends after so many, if that is before its duration. It shrinks with `keys`."""
    zipf_exponent: Annotated[float, Field(ge=0.01, le=10)] = 0.99
    verify: Truth = True
    seed: Count = 0
    spin_us: Annotated[Count, Field(le=10**6)] | None = None
    options: Annotated[str, BeforeValidator(lambda text: write_options(read_options(str(text))))] = ""
    options_file: Text = ""
    direct_reads_cache: Bytes = 0
    """With a size, reads bypass the page cache, and the block cache has that size. The lab sets it."""
    workload: Truth = True
    """Without one, the step only loads the database."""
    search: Truth = True
    """The lab switches it off in a trial of threads, which then runs unpaced."""

    @property
    def searches(self) -> bool:
        """For the highest rate that can be held."""
        return self.search and (self.rate == SUSTAINED or bool(self.p99_limit))

    @property
    def target_ops_per_sec(self) -> int:
        return self.rate if isinstance(self.rate, int) else 0

    @property
    def shares(self) -> dict[str, float]:
        """Of all requests, by operation."""
        percents = read_mix(self.mix) if self.mix else {"read": 100 - self.write_percent, "write": self.write_percent}
        return {name: float(percent) / 100 for name, percent in percents.items()}

    @property
    def written_share(self) -> float:
        return sum(share for name, share in self.shares.items() if OPERATIONS[name].writes)

    @property
    def inserted_keys(self) -> float:
        """For each request, on average."""
        return self.batch_size * sum(share for name, share in self.shares.items() if OPERATIONS[name].adds_key)

    @property
    def written_keys(self) -> float:
        """For each request, on average."""
        batched = sum(share for name, share in self.shares.items() if OPERATIONS[name].is_batched)
        return self.written_share + (self.batch_size - 1) * batched

    @property
    def value_bytes(self) -> Numbers:
        return Numbers.read(self.value_size)

    @property
    def entry_bytes(self) -> int:
        """On average."""
        return _FIXED_KEY_BYTES.get(self.key_format, self.key_size) + round(self.value_bytes.mean)


def normalise(given: dict[str, str]) -> dict[str, str]:
    flags = Flags.read(given, "The paced driver's flags")
    return {name: _text(name, getattr(flags, name)) for name in given}


def timing(flags: dict[str, str]) -> Flags:
    """Only the flags that decide how long a step runs, from the step's own or from those of its command."""
    given = {name: flags[name] for name in ("duration", "requests", "rate", "p99_limit", "search") if name in flags}
    if "p99_limit_us" in flags:
        given["p99_limit"] = f"{flags['p99_limit_us']}us"
    return Flags.read(given, "The paced driver's flags")


def only_loads(flags: dict[str, str]) -> bool:
    return not truth(flags.get("workload", True))


def _text(name: str, value: object) -> str:
    if name == "p99_limit" and value:
        return f"{value}us"
    return f"{value:.15g}" if isinstance(value, int | float) and name != "seed" else str(value)
