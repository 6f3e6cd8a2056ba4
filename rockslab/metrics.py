"""Metrics: what a declaration holds, and the metrics that the lab itself or several engines measure.

An engine declares the rest in its own `metrics.py`. A name has one meaning and one unit, whichever engine gives it.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from rockslab.phrases import show_bytes, show_micros, show_number, show_seconds


class Unit(NamedTuple):
    symbol: str
    form: str | Callable[[float], str]
    """How a table prints a value: a format, or a function."""
    in_heading: bool = True
    """False if each printed value names its own unit."""
    is_share: bool = False
    """Its values run from 0 to 1, so two of them differ by points and not by a factor."""
    adds_up: bool = False
    """It is an amount, so the value of several instances is the sum of theirs."""


class Direction(NamedTuple):
    better: str
    """`higher`, `lower`, or empty where neither is."""
    above: str
    below: str
    """The verdicts on a ratio above 1, and below it."""

    def loss(self, ratio: float) -> float:
        """The share by which a figure became worse. It is negative for a gain, and 0 if neither way is better."""
        return {"higher": 1 - ratio, "lower": ratio - 1}.get(self.better, 0)


SPEED = Direction("higher", "faster", "slower")
TIME = Direction("lower", "slower", "faster")
COST = Direction("lower", "higher", "lower")
YIELD = Direction("higher", "higher", "lower")
NEUTRAL = Direction("", "higher", "lower")


class Topic(Enum):
    """The part of `rockslab explain` that lists a metric."""

    COSTS = "the cost of an operation"
    WAITS = "the waits of an operation"
    STATISTICS = "RocksDB's statistics"


class Metric(NamedTuple):
    name: str
    label: str
    """Without the unit. It is empty where the unit says all."""
    unit: Unit
    direction: Direction = NEUTRAL
    own_heading: str = ""
    topic: Topic | None = None
    main_with: str = ""
    """It is the main figure of a measurement that also has this metric."""
    main_unless: str = ""

    @property
    def heading(self) -> str:
        """Of its column, such as `read MB/s`."""
        return self.own_heading or f"{self.label} {self.unit.symbol if self.unit.in_heading else ''}".strip()

    @property
    def caption(self) -> str:
        """The words after a bare value, such as `µs p99`."""
        return f"{self.unit.symbol} {self.label}".strip()

    def headed(self, heading: str) -> "Metric":
        return self._replace(own_heading=heading)

    def show(self, value: float) -> str:
        form = self.unit.form
        return format(value, form) if isinstance(form, str) else form(value)

    def show_alone(self, value: float) -> str:
        """Outside its own column: a time or a size has its unit, and any other value has four digits."""
        if self.unit.symbol == MICROSECONDS.symbol:
            return show_micros(value)
        return self.show(value) if self.unit.is_share or not self.unit.in_heading else show_number(value)

    @property
    def words(self) -> str:
        """Those that follow `show_alone`."""
        return self.caption if self.unit.in_heading else self.label


DECLARED: dict[str, Metric] = {}
"""By name. An engine's own metrics are here once its `metrics.py` has been imported."""


def declare(
    name: str,
    label: str,
    unit: Unit,
    direction: Direction = NEUTRAL,
    *,
    heading: str = "",
    topic: Topic | None = None,
    main_with: str = "",
    main_unless: str = "",
) -> Metric:
    if name in DECLARED:
        raise ValueError(f"The metric {name} is declared twice.")
    DECLARED[name] = Metric(name, label, unit, direction, heading, topic, main_with, main_unless)
    return DECLARED[name]


def _show_duration(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 10 else 1}f} s" if seconds < 100 else show_seconds(seconds)


def _show_amount(value: float) -> str:
    if 0 < value < 0.001:
        return "<0.001"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _show_years(years: float) -> str:
    return f"{_show_amount(years)} years" if years >= 1 else f"{_show_amount(365 * years)} days"


def per_second(things: str) -> Unit:
    return Unit(f"{things}/s", show_number)


OPERATIONS_PER_SECOND = per_second("ops")
MIB_PER_SECOND = Unit("MiB/s", ",.1f")
MB_PER_SECOND = Unit("MB/s", ",.1f")
MICROSECONDS = Unit("µs", show_micros, in_heading=False)
SECONDS = Unit("s", _show_duration, in_heading=False)
BYTES = Unit("bytes", show_bytes, in_heading=False, adds_up=True)
CELSIUS = Unit("°C", ".0f")
SHARE = Unit("", ".1%", is_share=True)
FACTOR = Unit("", ",.2f")
COUNT = Unit("", ",.0f", adds_up=True)
COUNT_OF_EACH = Unit("", ",.0f")
"""It describes one database or one thread."""
AMOUNT = Unit("", _show_amount)
"""A mean that may be far below 1."""

# Speed
OPS_PER_SEC = declare("ops_per_sec", "", OPERATIONS_PER_SECOND, SPEED)
MICROS_PER_OP = declare("micros_per_op", "", Unit("µs/op", ",.3f"), TIME)
MB_PER_SEC = declare("mb_per_sec", "", MIB_PER_SECOND, SPEED)  # db_bench's own MB is 2²⁰ bytes.
WRITES_PER_SEC = declare("writes_per_sec", "", per_second("writes"), SPEED)
STEP_SECONDS = declare("seconds", "", SECONDS, TIME, heading="time")
OPERATIONS_DONE = declare("operations_done", "operations by the time limit", COUNT, SPEED)
declare("seconds_to_limit", "until the time limit", SECONDS)
WARM_UP_SECONDS = declare("warm_up_seconds", "warm-up", SECONDS, TIME)
WARM_UP_OPS_PER_SEC = declare("warm_up_ops_per_sec", "in the warm-up", OPERATIONS_PER_SECOND, SPEED)
declare("whole_step_ops_per_sec", "with the warm-up", OPERATIONS_PER_SECOND, SPEED)
WARM_OPS_PER_SEC = declare("warm_ops_per_sec", "after the warm-up", OPERATIONS_PER_SECOND, SPEED, heading="warm")
DRAINED_OPS_PER_SEC = declare("drained_ops_per_sec", "with the drain", OPERATIONS_PER_SECOND, SPEED, heading="drained")
DRAIN_SECONDS = declare("drain_seconds", "for the drain", SECONDS, TIME, heading="drain")
RATES = (DRAINED_OPS_PER_SEC, WARM_OPS_PER_SEC, OPS_PER_SEC)
"""A comparison of throughput goes by the first of these that matters to it."""

LATENCIES = {
    rank: declare(f"{rank.replace('.', '_')}_us", rank, MICROSECONDS, TIME)
    for rank in ("p50", "p75", "p99", "p99.9", "p99.99", "max")
}

# Several instances
INSTANCES = declare("instances", "instances", COUNT)
SLOWEST_OPS_PER_SEC = declare(
    "slowest_instance_ops_per_sec", "in the slowest instance", OPERATIONS_PER_SECOND, SPEED, heading="its ops/s"
)
SLOWEST_P99 = declare("slowest_instance_p99_us", "p99 of the slowest instance", MICROSECONDS, TIME, heading="its p99")

# What RocksDB and LevelDB did
HIT_RATE = declare("hit_rate", "found", SHARE._replace(form=".0%"))
declare("writes_stored", "writes stored", COUNT)
declare("put_bytes", "put", BYTES)
declare("table_written_bytes", "of table files written", BYTES)
WRITE_AMP = declare("write_amp", "write amplification", FACTOR, COST)
DEVICE_WRITE_AMP = declare("device_write_amp", "write amplification at the device", FACTOR, COST)
SPACE_AMP = declare("space_amp", "space amplification", FACTOR, COST)
WRITE_SLOWDOWNS = declare("write_slowdowns", "slowdowns", COUNT, COST)
WRITE_STOPS = declare("write_stops", "stops", COUNT, COST)
STALL_SECONDS = declare("stall_seconds", "stalled", SECONDS, TIME)
DEBT_BYTES = declare("debt_bytes", "of compaction debt", BYTES, heading="compaction debt")

# What the writes did to the drive
DRIVE_LIFE = declare("drive_life_years", "of the drive's life", Unit("", _show_years), YIELD, heading="life")
DRIVE_WRITES_PER_DAY = declare("drive_writes_per_day", "drive writes for each day", AMOUNT, COST, heading="DWPD")
DRIVE_WRITE_AMP = declare("drive_write_amp", "write amplification in the drive", FACTOR, COST, heading="in the drive")
CAPACITY_WRITTEN = declare(
    "capacity_written", "times that the run wrote the drive's capacity", AMOUNT, heading="capacities written"
)

# What the step used of its host
CPU_USER_SHARE = declare("cpu_user_share", "user", SHARE)
CPU_KERNEL_SHARE = declare("cpu_kernel_share", "kernel", SHARE)
READS_PER_LOOKUP = declare("device_reads_per_lookup", "device reads for each lookup", AMOUNT, COST)
declare("cpus_used", "CPUs in use", FACTOR)
declare("peak_resident_bytes", "of memory", BYTES, COST)
DATABASE_BYTES = declare("database_bytes", "on disk", BYTES, COST, heading="size")
declare("wal_bytes", "of WAL", BYTES)
declare("sampled_seconds", "sampled", SECONDS)

DRIVE_HEALTH: list[Metric] = []
"""What the drives logged of their heat."""
for _role in ("data", "wal"):
    declare(f"{_role}_device_reads", f"reads of the {_role} device", COUNT)
    declare(f"{_role}_device_read_bytes", f"read from the {_role} device", BYTES)
    declare(f"{_role}_device_writes", f"writes of the {_role} device", COUNT)
    declare(f"{_role}_device_written_bytes", f"written to the {_role} device", BYTES)
    declare(f"{_role}_smart_read_bytes", "read", BYTES)
    declare(f"{_role}_smart_written_bytes", "written", BYTES)
    declare(f"{_role}_smart_media_written_bytes", "written to the flash", BYTES)
    declare(f"{_role}_smart_errors", "errors", COUNT, COST)
    declare(f"{_role}_smart_overheated_seconds", "overheated", SECONDS, TIME)
    DRIVE_HEALTH += [
        declare(f"{_role}_smart_start_temperature_celsius", "at the start", CELSIUS),
        declare(f"{_role}_smart_temperature_celsius", "at the end", CELSIUS),
        declare(f"{_role}_smart_throttled_seconds", "throttled", SECONDS, TIME),
        declare(f"{_role}_smart_throttle_events", "times throttled", COUNT),
    ]


# The cost of one operation. An indented heading is a part of the cost above it.
def _cost(name: str, label: str, heading: str = "") -> Metric:
    return declare(name, f"{label} for each operation", AMOUNT, COST, heading=heading or label, topic=Topic.COSTS)


def _wait(name: str, label: str) -> Metric:
    return declare(name, f"µs {label} for each operation", AMOUNT, COST, topic=Topic.WAITS)


COSTS = (
    _cost("cpu_us_per_op", "µs of CPU", "CPU, µs"),
    _cost("foreground_cpu_us_per_op", "µs of CPU in the measured threads", "  in the measured threads"),
    _cost("background_cpu_us_per_op", "µs of CPU in the background", "  in the background"),
    _cost("device_reads_per_op", "device reads"),
    _cost("device_read_bytes_per_op", "bytes read from the device"),
    _cost("device_written_bytes_per_op", "bytes written to the device"),
    _cost("context_switches_per_op", "context switches"),
    _cost("stall_us_per_op", "µs stalled", "time stalled, µs"),
    _cost("cycles_per_op", "cycles in user space"),
    _cost("instructions_per_op", "instructions in user space"),
    _cost("joules_per_op", "joules of the CPU packages"),
)
_wait("cpu_wait_us_per_op", "waiting for a CPU")
THROTTLED_US_PER_OP = _wait("throttled_us_per_op", "throttled")
_wait("read_wait_us_per_op", "waiting for reads")
_wait("write_wait_us_per_op", "waiting for writes")
_wait("sync_wait_us_per_op", "waiting for syncs")
_wait("lock_wait_us_per_op", "waiting for other threads")
_wait("rate_limit_us_per_op", "waiting for the rate limit")
_wait("unexplained_us_per_op", "unexplained")
declare("measured_threads", "measured threads", COUNT)
declare("stall_share", "stalled", SHARE, COST)
declare("device_read_us", "for each device read", MICROSECONDS, TIME)
declare("sync_us", "for each sync", MICROSECONDS, TIME)
SYNCS_PER_SEC = declare("syncs_per_sec", "", per_second("syncs"), SPEED)
