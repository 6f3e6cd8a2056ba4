"""The shape of the LSM tree before and after each step, and the compaction that the step left to do."""

from rockslab.phrases import show_bytes
from rockslab.report.figures import Chart, namer
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats


def _shape(levels: list[dict[str, int]] | None) -> str:
    """`L0 4 · L1 12`"""
    if levels is None:
        return ABSENT
    return " · ".join(f"L{at}\xa0{level['files']:,}" for at, level in enumerate(levels) if level["files"]) or "empty"


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    known = [measurement for measurement in measurements if measurement.valid and measurement.details.get("tree_after")]
    name = namer(measurements, "scenario")
    rows = [
        Row(
            [
                name(first),
                *(_shape(first.details.get(moment)) for moment in ("tree_before", "tree_after")),
                cell(first.metrics.get("debt_bytes"), show_bytes),
            ]
        )
        for first, *_ in repeats(known)
    ]
    table = Table(
        "The LSM tree",
        ["scenario", "files before", "files after", "compaction debt"],
        rows,
        "The files in each level of the default column family. The debt is the data that the step left for compaction.",
        text_columns=3,
        in_terminal=False,
    )
    first_only = "Each row is the first valid repeat." if len(rows) < len(known) else ""
    return [table.with_notes(first_only).without_empty_columns()] if rows else []


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
