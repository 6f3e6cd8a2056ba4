"""The view of every engine that has no other: throughput and the engine's own columns, beside the published figures."""

from collections.abc import Mapping

from rockslab.analysis.comparison.groups import usable_cores
from rockslab.engines.metrics import columns_of
from rockslab.metrics import (
    CPU_KERNEL_SHARE,
    CPU_USER_SHARE,
    DATABASE_BYTES,
    DRAINED_OPS_PER_SEC,
    LATENCIES,
    MICROS_PER_OP,
    OPERATIONS_DONE,
    OPS_PER_SEC,
    STEP_SECONDS,
    Metric,
)
from rockslab.report.figures import (
    DRAIN_NOTE,
    Line,
    by_step,
    column,
    figures_table,
    measured_line,
    namer,
    published_line,
    valid_share,
    where_data_was,
)
from rockslab.report.table import ABSENT, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figure_of, repeats

_PER_CORE = column("per_core", "per core", OPS_PER_SEC.unit)
_NOTE = "ops/s counts the measured threads, not a background writer. Per core divides it by the cores they could use."


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    name = namer(measurements, "scenario")
    cores = {host.name: host.record.facts.usable_cores for host in results.hosts if host.record}
    lines = []
    for of_step in by_step(measurements):
        for group in repeats(of_step):
            lines.append(_measured(name(group[0]) + valid_share(group), group, cores.get(group[0].host)))
        first = of_step[0]
        if first.published:
            source = results.run.request.scenarios[first.scenario].source
            figures = _figures(first.published, source.machine.cores if source else None, _published_threads(first))
            lines.append(published_line([ABSENT], figures, of_step))
    notes = [_NOTE, DRAIN_NOTE if any(DRAINED_OPS_PER_SEC.name in line.figures for line in lines) else ""]
    return [figures_table("Throughput", ["scenario", "data was"], _columns(measurements), lines, *notes)]


def _columns(measurements: list[Measurement]) -> list[Metric]:
    columns = [OPS_PER_SEC, DRAINED_OPS_PER_SEC, _PER_CORE, MICROS_PER_OP, STEP_SECONDS, LATENCIES["p99"]]
    for engine in dict.fromkeys(measurement.engine for measurement in measurements):
        columns += columns_of(engine)
    columns += [CPU_USER_SHARE, CPU_KERNEL_SHARE, DATABASE_BYTES]
    return list({metric.name: metric for metric in columns}.values())


def _measured(label: str, group: list[Measurement], cores: int | None) -> Line:
    line = measured_line(
        [label, where_data_was(group)], group, lambda repeat: _figures(repeat.metrics, cores, repeat.threads)
    )
    done = figure_of(group, OPERATIONS_DONE.name)
    if done is None:
        return line
    return line._replace(figures={**line.figures, OPS_PER_SEC.name: f"{done:,.0f} ops by the time limit"})


def _figures(metrics: Mapping[str, float], cores: int | None, threads: int) -> dict[str, float]:
    """The time is shown only where there is no rate, as for a compaction."""
    figures = dict(metrics)
    if rate := figures.get(OPS_PER_SEC.name):
        figures.pop(STEP_SECONDS.name, None)
        if cores:
            figures[_PER_CORE.name] = rate / usable_cores(cores, threads, figures.get("cpus_used"))
    return figures


def _published_threads(measurement: Measurement) -> int:
    changed = [each.published for each in measurement.deviations if each.what == "threads"]
    return next((int(text) for text in changed if text.isdigit()), measurement.threads)
