"""How each figure came about: what the lab decided, its trials, the warm-up, and the shape of the LSM tree."""

from rockslab.metrics import (
    DEBT_BYTES,
    DRAIN_SECONDS,
    STEP_SECONDS,
    WARM_OPS_PER_SEC,
    WARM_UP_OPS_PER_SEC,
    WARM_UP_SECONDS,
)
from rockslab.report.charts import Chart
from rockslab.report.figures import Line, figures_table, measured_line, namer
from rockslab.report.table import ABSENT, Row, Table
from rockslab.report.views.sweep import Sweep, sweeps_in
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats

_WARM_UP_COLUMNS = (
    STEP_SECONDS.headed("step"),
    WARM_UP_SECONDS,
    WARM_UP_OPS_PER_SEC.headed("ops/s in the warm-up"),
    WARM_OPS_PER_SEC.headed("ops/s after it"),
)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    trials = [_table_of_trials(sweep, results) for sweep in _thread_trials(results)]
    every = [_decisions(results), *trials, _warm_ups(measurements), _trees(measurements)]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    note = "Each dot is a short trial. The measurement ran afterwards, with the fewest threads that came near the peak."
    return [sweep.chart(note)._replace(table=_table_of_trials(sweep, results)) for sweep in _thread_trials(results)]


def _thread_trials(results: Results) -> list[Sweep]:
    trials = (trial for host in results.hosts for trial in host.trials if "duration" not in trial.parameters)
    points = [trial.but(point=trial.point | {"threads": trial.parameters["threads"]}) for trial in trials]
    return sweeps_in(points, "Trials for threads=best")


def _table_of_trials(sweep: Sweep, results: Results) -> Table:
    return sweep.table()._replace(is_folded=len(results.hosts) > 1)


def _decisions(results: Results) -> Table:
    """A decision that falls short is a warning, which the remarks give."""
    rows = [
        Row([host.name if len(results.hosts) > 1 else "", decision.subject, decision.reason])
        for host in results.hosts
        for decision in host.decisions
        if not decision.falls_short
    ]
    return Table("What the lab decided", ["host", "scenario", "decision"], rows, text_columns=3).without_empty_columns()


def _warm_ups(measurements: list[Measurement]) -> Table:
    warmed = [measurement for measurement in measurements if WARM_UP_SECONDS.name in measurement.metrics]
    name = namer(warmed, "scenario")
    lines = [measured_line([name(group[0])], group) for group in repeats(warmed)]
    note = "Comparisons go by the rate after the warm-up. Latencies cover the whole step."
    return figures_table("Warm-up", ["scenario"], _WARM_UP_COLUMNS, lines, note)


def _trees(measurements: list[Measurement]) -> Table:
    known = [measurement for measurement in measurements if measurement.valid and measurement.details.get("tree_after")]
    name = namer(measurements, "scenario")
    lines = []
    for first, *_ in repeats(known):
        shapes = [_shape(first.details.get(moment)) for moment in ("tree_before", "tree_after")]
        lines.append(Line([name(first), *shapes], first.metrics))
    table = figures_table(
        "The LSM tree",
        ["scenario", "files before", "files after"],
        [DEBT_BYTES, DRAIN_SECONDS],
        lines,
        "The files in each level of the default column family. The debt is the data that the step left for compaction.",
        "Each row is the first valid repeat." if len(lines) < len(known) else "",
    )
    return table._replace(is_folded=True)


def _shape(levels: list[dict[str, int]] | None) -> str:
    """`L0 4 · L1 12`"""
    if levels is None:
        return ABSENT
    return " · ".join(f"L{at}\xa0{level['files']:,}" for at, level in enumerate(levels) if level["files"]) or "empty"
