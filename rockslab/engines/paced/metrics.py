"""The metrics that only the paced driver gives, and its columns."""

from rockslab.engines.paced.latency import PERCENTILES
from rockslab.engines.paced.records import KINDS
from rockslab.engines.paced.shares import OPERATIONS
from rockslab.metrics import (
    AMOUNT,
    BYTES,
    COST,
    COUNT,
    DECLARED,
    DRAINED_OPS_PER_SEC,
    MB_PER_SECOND,
    OPERATIONS_PER_SECOND,
    OPS_PER_SEC,
    SECONDS,
    SPEED,
    TIME,
    WRITES_PER_SEC,
    Metric,
    Unit,
    declare,
    per_second,
)


def _show_ms(microseconds: float) -> str:
    """To the microsecond, as the published tables are, from a microsecond up to a second."""
    decimals = 4 if microseconds < 1 else 3 if microseconds < 1e6 else 0
    return f"{microseconds / 1000:,.{decimals}f}"


LATENCY = Unit("µs", _show_ms, in_heading=False)
"""The tables are in ms, and say so in their titles."""

TARGET = declare(
    "target_ops_per_sec", "target", OPERATIONS_PER_SECOND, heading="target", meaning="The paced driver's target rate."
)
_MISSED = declare("missed_ops_per_sec", "short of the target", OPERATIONS_PER_SECOND, COST)
SUSTAINED = declare(
    "sustained_ops_per_sec",
    "sustained",
    OPERATIONS_PER_SECOND,
    SPEED,
    heading="sustained",
    main_with="sustained_ops_per_sec",
    meaning="The highest [rate that holds](method.md#the-sustained-rate), or 0 if none does.",
)
BURST = declare(
    "burst_ops_per_sec",
    "in a burst",
    OPERATIONS_PER_SECOND,
    SPEED,
    heading="burst",
    meaning="The unpaced rate from a settled tree, until compaction falls behind.",
)
HIGHEST_RATE = declare(
    "highest_ops_per_sec_within_limit",
    "within the p99 limit",
    OPERATIONS_PER_SECOND,
    SPEED,
    heading="ops/s",
    main_with="highest_ops_per_sec_within_limit",
    meaning="The highest rate that holds with every p99 within `p99_limit`.",
)

LATENCIES: dict[tuple[str, str], dict[str, Metric]] = {}
"""By operation and kind of time, and then by percentile."""
for _operation in OPERATIONS:
    if f"{_operation}s_per_sec" != WRITES_PER_SEC.name:
        declare(
            f"{_operation}s_per_sec",
            "",
            per_second(f"{_operation}s"),
            SPEED,
            meaning="The paced driver's requests of one kind, such as `scans_per_sec`.",
            family="OPs_per_sec",
        )
    for _kind in KINDS:
        LATENCIES[_operation, _kind] = {
            rank: declare(
                f"{_operation}_{_kind}_{rank}_us",
                f"{_operation} {_kind} {rank.replace('_', '.')}",
                LATENCY,
                TIME,
                heading=rank.replace("_", "."),
                # A load that is held to a target has the same throughput on every host that keeps up.
                main_with=TARGET.name if (_kind, rank) == ("response", "p99") else "",
                # The latency of one that falls behind is that of a queue which grows for as long as the step lasts.
                main_unless=_MISSED.name,
                meaning="The paced driver's [two latencies](suites.md#nvme).",
                family=f"OP_{_kind}_PERCENTILE_us",
            )
            for rank in PERCENTILES
        }

declare("rows_per_scan", "rows for each scan", AMOUNT)
declare("requests_unsent", "requests not sent", COUNT, COST)
declare("misses", "requests that missed their key", COUNT, COST)
declare("failures", "failed requests", COUNT, COST)
declare("corrupt", "corrupt values", COUNT, COST)
declare("load_seconds", "for the load", SECONDS, TIME, meaning="The time of the paced driver's load.")
declare(
    "compaction_seconds",
    "for the compaction",
    SECONDS,
    TIME,
    meaning="The time of the compaction after the paced driver's load.",
)
declare("loaded_bytes", "loaded", BYTES, COST)

COLUMNS = (
    TARGET,
    OPS_PER_SEC,
    DRAINED_OPS_PER_SEC,
    *(DECLARED[f"{operation}s_per_sec"] for operation in OPERATIONS),
    declare(
        "read_mb_per_sec",
        "read",
        MB_PER_SECOND,
        SPEED,
        meaning="The values that the paced driver read, in MB of 10⁶ bytes.",
    ),
    declare(
        "write_mb_per_sec",
        "write",
        MB_PER_SECOND,
        SPEED,
        meaning="The values that the paced driver wrote, in MB of 10⁶ bytes.",
    ),
)
