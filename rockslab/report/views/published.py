"""The verdict on each published figure."""

from collections.abc import Sequence

from rockslab.comparison.reproduction import TOLERANCE, Verdict, verdicts
from rockslab.phrases import listed, show_pairs
from rockslab.report.cells import change, number
from rockslab.report.figures import Chart
from rockslab.report.table import Row, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped


def _subjects(found: Sequence[Verdict]) -> list[str]:
    fields = [name for name in ("host", "build") if len({getattr(one, name) for one in found}) > 1]
    if len({one[1:4] for one in found}) > len({one.scenario for one in found}):
        fields += ["step", "benchmark"]
    words = ([one.scenario, *(getattr(one, name) for name in fields), show_pairs(one.parameters)] for one in found)
    return [" · ".join(dict.fromkeys(filter(None, row))) for row in words]


def verdict_tables(found: Sequence[Verdict], tolerance: float) -> list[Table]:
    named = list(zip(_subjects(found), found, strict=True))
    rows = []
    for subject, group in grouped(named, lambda pair: pair[0]).items():
        for index, (_, one) in enumerate(group):
            ratio = one.ours / one.published if one.ours is not None and one.published else None
            figures = [number(one.published), number(one.ours), change(ratio)]
            rows.append(Row(["" if index else subject, one.metric, *figures, one.verdict], "" if index else "first"))
    note = f"Reproduced means the published work, and a median within {100 * tolerance:g}% of the figure."
    note += " A share may differ by that many points."
    columns = ["scenario", "figure", "published", "ours", "change", "verdict"]
    reasons = [
        Row(
            ["" if rank > 1 else listed((subject for subject, _ in group), 2), f"{rank}. {reason}"],
            "first" * (rank == 1),
        )
        for why, group in grouped(named, lambda pair: tuple(pair[1].reasons)).items()
        for rank, reason in enumerate(why, start=1)
    ]
    tables = [Table("Published figures", columns, rows, note, text_columns=2)]
    tables += [Table("What differs, the likeliest cause first", ["scenario", "published → ours"], reasons, "", 2)]
    return [table for table in tables if table.rows]


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    """Of work that is not comparable, the remarks have said all."""
    steps = {(one.scenario, one.step) for one in measurements if one.comparable}
    return verdict_tables(list(verdicts(one for one in measurements if (one.scenario, one.step) in steps)), TOLERANCE)


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
