"""What the lab decided during a run, and the trials of `threads=best` and `duration=auto`."""

from rockslab.report.figures import Chart, namer
from rockslab.report.table import Row, Table, cell, number
from rockslab.report.views import sweep
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats, typical


def _thread_trials(results: Results) -> list[Measurement]:
    """As the points of a sweep."""
    trials = (trial for host in results.hosts for trial in host.trials if "duration" not in trial.parameters)
    return [trial.but(point=trial.point | {"threads": trial.parameters["threads"]}) for trial in trials]


def _titled(title: str) -> str:
    return title.replace("Scaling", "Trials for threads=best", 1)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    trials = [
        table._replace(title=_titled(table.title), in_terminal=len(results.hosts) == 1)
        for table in sweep.tables(_thread_trials(results), results)
    ]
    return [table for table in (_decisions(results), *trials, _warm_ups(measurements)) if table.rows]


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
    found = [measurement for measurement in measurements if "warm_up_seconds" in measurement.metrics]
    name, rows = namer(found, "scenario"), []
    for group in repeats(found):
        seconds = [cell(typical(group, metric)) for metric in ("seconds", "warm_up_seconds")]
        rates = [number(typical(group, metric)) for metric in ("warm_up_ops_per_sec", "ops_per_sec")]
        rows.append(Row([name(group[0]), *seconds, *rates]))
    columns = ["scenario", "step, s", "warm-up, s", "ops/s in the warm-up", "ops/s after it"]
    return Table(
        "Warm-up", columns, rows, "The other tables give the rate after the warm-up. Latencies cover the whole step."
    )


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    note = "Each dot is a short trial. The measurement ran afterwards, with the fewest threads that came near the peak."
    return [
        chart._replace(title=_titled(chart.title), note=note)
        for chart in sweep.charts(_thread_trials(results), results)
    ]
