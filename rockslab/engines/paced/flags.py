"""A step's flags: how people type them, and what they may be. docs/nvme.md describes each."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field

from rockslab.engines.paced.options import read_options, write_options
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.values import Bytes, Count, Seconds, Truth, one_of

KEY_BYTES = 16

VARIABLES = ("rate", "write_percent", "value_size", "distribution", "p99_limit", "options_file", "rocksdb_options")
"""Each sets the flag of its name, but for `rocksdb_options`, which adds to `options`."""

_MICROSECONDS = {"us": 1, "µs": 1, "μs": 1, "ms": 1000, "s": 10**6}


def _latency_us(value: object) -> int:
    text = "".join(str(value).lower().split())
    if text in ("0", "no", "off", "none"):
        return 0
    match = re.fullmatch(r"(\d{1,10}(?:\.\d{0,9})?|\.\d{1,9})(us|µs|μs|ms|s)(?:ecs?)?", text)
    if not match or (limit := Decimal(match[1]) * _MICROSECONDS[match[2]]) < 1:
        raise LabError(f"{value!r} is not a latency of 1 µs or more with its unit, such as 500us or 2ms.")
    return round(limit)


def _rate(value: object) -> object:
    return re.sub(r"\s*(ops)?\s*/\s*s(ec)?$", "", str(value).strip().lower())


def _distribution(value: object) -> object:
    return "zipfian" if str(value).strip().lower() == "zipf" else value


class Flags(Model):
    threads: Annotated[Count, Field(ge=1, le=1000)] = 8
    keys: Annotated[Count, Field(ge=1, le=10**11)] = 1_000_000
    value_size: Annotated[Bytes, Field(ge=8, le=2**26)] = 4000
    rate: Annotated[Count, BeforeValidator(_rate), Field(le=10**9)] = 0
    write_percent: Annotated[float, BeforeValidator(lambda value: str(value).rstrip("% ")), Field(ge=0, le=100)] = 0
    duration: Annotated[Seconds, Field(ge=1, le=30 * 86400)] = 30
    distribution: Annotated[str, one_of("distribution", ("uniform", "zipfian")), BeforeValidator(_distribution)] = (
        "uniform"
    )
    zipf_exponent: Annotated[float, Field(ge=0.01, le=10)] = 0.99
    verify: Truth = True
    seed: Count = 0
    spin_us: Annotated[Count, Field(le=10**6)] | None = None
    p99_limit: Annotated[int, BeforeValidator(_latency_us), Field(le=3600 * 10**6)] = 0
    """In µs."""
    options: Annotated[str, BeforeValidator(lambda text: write_options(read_options(str(text))))] = ""
    options_file: str = ""

    @property
    def entry_bytes(self) -> int:
        return KEY_BYTES + self.value_size


def normalise(given: dict[str, str]) -> dict[str, str]:
    flags = Flags.read(given, "The paced driver's flags")
    return {name: _text(name, getattr(flags, name)) for name in given}


def _text(name: str, value: object) -> str:
    if name == "p99_limit" and value:
        return f"{value}us"
    return f"{value:.15g}" if isinstance(value, int | float) and name != "seed" else str(value)
