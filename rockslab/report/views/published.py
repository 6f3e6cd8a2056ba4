"""The verdict on each published figure."""

from collections.abc import Sequence

from rockslab.analysis.comparison.reproduction import TOLERANCE, Verdict, verdicts
from rockslab.engines.metrics import metric_named
from rockslab.phrases import listed, show_pairs
from rockslab.report.table import ABSENT, Row, Table, change
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped


def _subjects(judged: Sequence[Verdict]) -> list[str]:
    fields = [name for name in ("host", "build") if len({getattr(verdict, name) for verdict in judged}) > 1]
    if len({(verdict.scenario, verdict.step, verdict.benchmark) for verdict in judged}) > len(
        {verdict.scenario for verdict in judged}
    ):
        fields += ["step", "benchmark"]
    words = (
        [verdict.scenario, *(getattr(verdict, name) for name in fields), show_pairs(verdict.parameters)]
        for verdict in judged
    )
    return [" · ".join(dict.fromkeys(filter(None, row))) for row in words]


def verdict_tables(judged: Sequence[Verdict], tolerance: float) -> list[Table]:
    named = list(zip(_subjects(judged), judged, strict=True))
    rows = []
    for subject, group in grouped(named, lambda pair: pair[0]).items():
        for index, (_, verdict) in enumerate(group):
            ratio = verdict.ours / verdict.published if verdict.ours is not None and verdict.published else None
            show = metric_named(verdict.metric).show_alone
            figures = [show(verdict.published), ABSENT if verdict.ours is None else show(verdict.ours), change(ratio)]
            rows.append(
                Row(["" if index else subject, verdict.metric, *figures, verdict.verdict], "" if index else "first")
            )
    note = f"Reproduced means the published work, and a figure within {100 * tolerance:g}% of the published one."
    note += " A share may differ by that many points."
    columns = ["scenario", "figure", "published", "ours", "change", "verdict"]
    reasons = [
        Row(
            ["" if rank > 1 else listed((subject for subject, _ in group), 2), f"{rank}. {reason}"],
            "first" if rank == 1 else "",
        )
        for why, group in grouped(named, lambda pair: tuple(pair[1].reasons)).items()
        for rank, reason in enumerate(why, start=1)
    ]
    tables = [Table("Published figures", columns, rows, note, text_columns=2)]
    tables += [Table("What differs, the likeliest cause first", ["scenario", "published → ours"], reasons, "", 2)]
    return [table for table in tables if table.rows]


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    """Work that is not comparable gets no verdict, because the remarks already say what differs."""
    steps = {(measurement.scenario, measurement.step) for measurement in measurements if measurement.comparable}
    judged = [measurement for measurement in measurements if (measurement.scenario, measurement.step) in steps]
    return verdict_tables(list(verdicts(judged)), TOLERANCE)
