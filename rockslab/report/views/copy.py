"""The copy of a column family beside its original."""

from collections.abc import Callable
from statistics import median

from rockslab.engines.rocksdb.likeness import LIKENESS, TOLERANCE
from rockslab.phrases import joined, show_bytes
from rockslab.report.figures import namer
from rockslab.report.table import Row, Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats

_FIGURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "write_amp": ("write amplification", "{:.2f}".format),
    "size_bytes": ("size", show_bytes),
    "levels": ("levels", "{:.0f}".format),
    "compression_ratio": ("compression", "{:.0%}".format),
    "stall_share": ("stalls", "{:.1%}".format),
}
_NOTE = (
    f"Alike means within {TOLERANCE:.0%}, within one level, and that both stall or neither does. "
    "The original's size is scaled with the keys. Compression is the share that is left, "
    "and stalls are a share of the time."
)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    copies = [measurement for measurement in measurements if measurement.valid and LIKENESS in measurement.details]
    if not copies:
        return []
    name, groups = namer(copies, "scenario"), repeats(copies)
    rows: list[Row] = []
    shown_original = None
    for group in groups:
        original = group[0].details[LIKENESS]["original"]
        if original != shown_original:
            rows.append(Row(["the original", "", *_cells(original)], "first"))
        shown_original = original
        middle = {figure: median(copy.details[LIKENESS]["copy"][figure] for copy in group) for figure in _FIGURES}
        rows.append(Row([name(group[0]), "NO" if _unlike(group) else "yes", *_cells(middle)]))
    title = "The copies beside their original"
    if len(groups) == 1:
        unlike = _unlike(groups[0])
        title = f"The copy differs from the original in {joined(unlike)}" if unlike else "The copy is like the original"
    return [Table(title, ["", "alike", *(words for words, _ in _FIGURES.values())], rows, _NOTE, text_columns=2)]


def _cells(figures: dict[str, float]) -> list[str]:
    return [show(figures[figure]) for figure, (_, show) in _FIGURES.items()]


def _unlike(group: list[Measurement]) -> list[str]:
    """In at least half of the repeats."""
    unlike = []
    for figure, (words, _) in _FIGURES.items():
        if 2 * sum(figure in copy.details[LIKENESS]["unlike"] for copy in group) >= len(group):
            unlike.append(words)
    return unlike
