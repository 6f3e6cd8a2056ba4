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
    meaning: str = ""
    """For the manual, where the unit and the label do not say it."""
    family: str = ""
    """The manual lists the metrics of one family once, under this pattern of their names."""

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
    meaning: str = "",
    family: str = "",
) -> Metric:
    if name in DECLARED:
        raise ValueError(f"The metric {name} is declared twice.")
    DECLARED[name] = Metric(name, label, unit, direction, heading, topic, main_with, main_unless, meaning, family)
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
OPS_PER_SEC = declare(
    "ops_per_sec",
    "",
    OPERATIONS_PER_SECOND,
    SPEED,
    meaning="The program's own rate, of the measured threads. A background writer is not counted.",
)
MICROS_PER_OP = declare(
    "micros_per_op",
    "",
    Unit("µs/op", ",.3f"),
    TIME,
    meaning="Wall time ÷ the operations of all threads, as db_bench printed it before 6.0.",
)
MB_PER_SEC = declare(
    "mb_per_sec",
    "",
    MIB_PER_SECOND,
    SPEED,
    meaning="The bandwidth of db_bench, LevelDB and RocksJava, in MB of 2²⁰ bytes.",
)  # db_bench's own MB is 2²⁰ bytes.
WRITES_PER_SEC = declare(
    "writes_per_sec",
    "",
    per_second("writes"),
    SPEED,
    meaning="The rate of the background writer, or of the paced driver's writes.",
)
STEP_SECONDS = declare("seconds", "", SECONDS, TIME, heading="time", meaning="The time that the program measured.")
OPERATIONS_DONE = declare(
    "operations_done",
    "operations by the time limit",
    COUNT,
    SPEED,
    meaning="What a step had done at its last progress line before its `time_limit`.",
)
declare("seconds_to_limit", "until the time limit", SECONDS, meaning="The time of a step that its `time_limit` ended.")
WARM_UP_SECONDS = declare(
    "warm_up_seconds", "warm-up", SECONDS, TIME, meaning="The length of the [warm-up](method.md#the-warm-up)."
)
WARM_UP_OPS_PER_SEC = declare("warm_up_ops_per_sec", "in the warm-up", OPERATIONS_PER_SECOND, SPEED)
declare(
    "whole_step_ops_per_sec",
    "with the warm-up",
    OPERATIONS_PER_SECOND,
    SPEED,
    meaning="With `duration=auto`, the rate with the warm-up.",
)
WARM_OPS_PER_SEC = declare("warm_ops_per_sec", "after the warm-up", OPERATIONS_PER_SECOND, SPEED, heading="warm")
DRAINED_OPS_PER_SEC = declare(
    "drained_ops_per_sec",
    "with the drain",
    OPERATIONS_PER_SECOND,
    SPEED,
    heading="drained",
    meaning="Operations ÷ the time of the step and its [drain](method.md#writes-pay-their-debt).",
)
DRAIN_SECONDS = declare(
    "drain_seconds",
    "for the drain",
    SECONDS,
    TIME,
    heading="drain",
    meaning="The time of the flushes and compactions after the clock stopped.",
)
RATES = (DRAINED_OPS_PER_SEC, WARM_OPS_PER_SEC, OPS_PER_SEC)
"""A comparison of throughput goes by the first of these that matters to it."""

LATENCIES = {
    rank: declare(
        f"{rank.replace('.', '_')}_us",
        rank,
        MICROSECONDS,
        TIME,
        meaning="Latency without queueing. db_bench has it only with `histogram=1`.",
        family="PERCENTILE_us",
    )
    for rank in ("p50", "p75", "p99", "p99.9", "p99.99", "max")
}

# Several instances
INSTANCES = declare("instances", "instances", COUNT, meaning="The processes that ran at once.")
SLOWEST_OPS_PER_SEC = declare(
    "slowest_instance_ops_per_sec", "in the slowest instance", OPERATIONS_PER_SECOND, SPEED, heading="its ops/s"
)
SLOWEST_P99 = declare(
    "slowest_instance_p99_us",
    "p99 of the slowest instance",
    MICROSECONDS,
    TIME,
    heading="its p99",
    meaning="The p99 of the slowest instance.",
)

# What RocksDB and LevelDB did
HIT_RATE = declare(
    "hit_rate",
    "found",
    SHARE._replace(form=".0%"),
    meaning="The share of lookups that found their key. db_bench reports that of one thread.",
)
declare("writes_stored", "writes stored", COUNT, meaning="The increase of the database's sequence number.")
declare("put_bytes", "put", BYTES, meaning="The keys and values that were written.")
declare(
    "table_written_bytes",
    "of table files written",
    BYTES,
    meaning="What flushes and compactions wrote, with the drain.",
)
WRITE_AMP = declare("write_amp", "write amplification", FACTOR, COST, meaning="`table_written_bytes` ÷ `put_bytes`.")
DEVICE_WRITE_AMP = declare(
    "device_write_amp",
    "write amplification at the device",
    FACTOR,
    COST,
    meaning="The bytes that the device took, with the WAL and other programs' writes, ÷ `put_bytes`.",
)
SPACE_AMP = declare(
    "space_amp",
    "space amplification",
    FACTOR,
    COST,
    meaning="`database_bytes` ÷ the bytes of the distinct keys and their values.",
)
WRITE_SLOWDOWNS = declare(
    "write_slowdowns", "slowdowns", COUNT, COST, meaning="How often writes were slowed. LevelDB does not log this."
)
WRITE_STOPS = declare("write_stops", "stops", COUNT, COST, meaning="How often writes were stopped.")
STALL_SECONDS = declare("stall_seconds", "stalled", SECONDS, TIME, meaning="The time for which RocksDB stalled writes.")
DEBT_BYTES = declare(
    "debt_bytes",
    "of compaction debt",
    BYTES,
    heading="compaction debt",
    meaning="What a step left for levelled compaction: the bytes above each level's target.",
)

# What the writes did to the drive
DRIVE_LIFE = declare(
    "drive_life_years",
    "of the drive's life",
    Unit("", _show_years),
    YIELD,
    heading="life",
    meaning="`endurance` ÷ the bytes that the device takes in a year at the measured rate.",
)
DRIVE_WRITES_PER_DAY = declare(
    "drive_writes_per_day",
    "drive writes for each day",
    AMOUNT,
    COST,
    heading="DWPD",
    meaning="The bytes that the device takes in a day, as a multiple of its capacity.",
)
DRIVE_WRITE_AMP = declare(
    "drive_write_amp",
    "write amplification in the drive",
    FACTOR,
    COST,
    heading="in the drive",
    meaning="What an NVMe drive wrote to its flash ÷ what it took. It needs the OCP log, and 1 GB of writes.",
)
CAPACITY_WRITTEN = declare(
    "capacity_written",
    "times that the run wrote the drive's capacity",
    AMOUNT,
    heading="capacities written",
    meaning="How many times the run had written the drive's capacity.",
)

# What the step used of its host
CPU_USER_SHARE = declare(
    "cpu_user_share", "user", SHARE, meaning="The share of the program's CPU time that was in user space."
)
CPU_KERNEL_SHARE = declare(
    "cpu_kernel_share", "kernel", SHARE, meaning="The share of the program's CPU time that was in the kernel."
)
READS_PER_LOOKUP = declare("device_reads_per_lookup", "device reads for each lookup", AMOUNT, COST)
declare("cpus_used", "CPUs in use", FACTOR)
declare("peak_resident_bytes", "of memory", BYTES, COST, meaning="The most memory that the program was seen to use.")
DATABASE_BYTES = declare(
    "database_bytes",
    "on disk",
    BYTES,
    COST,
    heading="size",
    meaning="The size of the database after the step, before the drain.",
)
declare("wal_bytes", "of WAL", BYTES)
declare("sampled_seconds", "sampled", SECONDS, meaning="The time that the host's counters cover.")

_DEVICE = "What the kernel counted for the device during the step, with the I/O of other programs."
_SMART = "From the drive's own log, for the whole step. An array has the sum, and its hottest temperature."


def _of_each_role(name: str, label: str, unit: Unit, direction: Direction = NEUTRAL) -> list[Metric]:
    meaning = _SMART if name.startswith("smart_") else _DEVICE
    return [
        declare(f"{role}_{name}", label.format(role), unit, direction, meaning=meaning, family=f"ROLE_{name}")
        for role in ("data", "wal")
    ]


_of_each_role("device_reads", "reads of the {} device", COUNT)
_of_each_role("device_read_bytes", "read from the {} device", BYTES)
_of_each_role("device_writes", "writes of the {} device", COUNT)
_of_each_role("device_written_bytes", "written to the {} device", BYTES)
_of_each_role("smart_read_bytes", "read", BYTES)
_of_each_role("smart_written_bytes", "written", BYTES)
_of_each_role("smart_media_written_bytes", "written to the flash", BYTES)
_of_each_role("smart_errors", "errors", COUNT, COST)
_of_each_role("smart_overheated_seconds", "overheated", SECONDS, TIME)
DRIVE_HEALTH = [
    *_of_each_role("smart_start_temperature_celsius", "at the start", CELSIUS),
    *_of_each_role("smart_temperature_celsius", "at the end", CELSIUS),
    *_of_each_role("smart_throttled_seconds", "throttled", SECONDS, TIME),
    *_of_each_role("smart_throttle_events", "times throttled", COUNT),
]
"""What the drives logged of their heat."""


# The cost of one operation. An indented heading is a part of the cost above it.
def _cost(name: str, label: str, heading: str = "") -> Metric:
    return declare(name, f"{label} for each operation", AMOUNT, COST, heading=heading or label, topic=Topic.COSTS)


def _wait(name: str, label: str) -> Metric:
    meaning = "A part of the [account of time](method.md#the-limiter), for each operation."
    return declare(name, f"µs {label} for each operation", AMOUNT, COST, topic=Topic.WAITS, meaning=meaning)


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
declare("stall_share", "stalled", SHARE, COST, meaning="The share of the time in which writes stalled.")
declare("device_read_us", "for each device read", MICROSECONDS, TIME, meaning="The time of one device read.")
declare("sync_us", "for each sync", MICROSECONDS, TIME, meaning="The time of one sync.")
SYNCS_PER_SEC = declare("syncs_per_sec", "", per_second("syncs"), SPEED)
