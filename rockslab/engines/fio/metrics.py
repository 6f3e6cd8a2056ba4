"""The metrics that only fio gives, and its columns."""

from rockslab.metrics import COUNT, LATENCIES, MB_PER_SECOND, OPS_PER_SEC, SHARE, SPEED, declare

IOPS = OPS_PER_SEC._replace(unit=OPS_PER_SEC.unit._replace(symbol="IOPS"))
IO_MB_PER_SEC = declare("io_mb_per_sec", "", MB_PER_SECOND, SPEED, meaning="fio's bandwidth, in MB of 10⁶ bytes.")

PRECONDITIONING = (
    declare("rounds", "rounds", COUNT, meaning="The rounds of preconditioning."),
    IOPS,
    declare("range_share", "range", SHARE, meaning="The range of the last five rounds, as a share of their mean."),
    declare("slope_share", "slope", SHARE, meaning="The trend of the last five rounds, as a share of their mean."),
)
COLUMNS = (IOPS, IO_MB_PER_SEC, *(LATENCIES[rank] for rank in ("p50", "p99", "p99.9", "max")))

ALIASES = {
    "ops_per_sec": IOPS,
    "mb_per_sec": IO_MB_PER_SEC,
    "p50_us": LATENCIES["p50"],
    "p99_us": LATENCIES["p99"],
    "p999_us": LATENCIES["p99.9"],
    "p9999_us": LATENCIES["p99.99"],
}
"""The names that fio's figures have in `thresholds`, in `published` and in the output of `rockslab parse`."""


def as_metrics(figures: dict[str, float]) -> dict[str, float]:
    return {ALIASES[name].name if name in ALIASES else name: value for name, value in figures.items()}
