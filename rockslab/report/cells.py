"""A figure as the text of a table's cell."""

from collections.abc import Callable
from math import floor, log10

from rockslab.analysis.comparison.statistics import Interval
from rockslab.report.table import ABSENT


def cell(value: float | None, form: str | Callable[[float], str] = ",.0f") -> str:
    if value is None:
        return ABSENT
    return format(value, form) if isinstance(form, str) else form(value)


def number(value: float | None) -> str:
    """At least four significant digits."""
    if value is None:
        return ABSENT
    return f"{value:,.{min(9, max(0, 3 - floor(log10(abs(value))))) if value else 0}f}"


def change(ratio: float | None) -> str:
    if ratio is None:
        return ABSENT
    return f"{ratio:,.2f}×" if ratio >= 2 else f"{ratio - 1:+.1%}".replace("-", "−")


def span(interval: Interval | None, of_ratio: bool = False) -> str:
    if not interval:
        return ABSENT
    if interval[1] > 1000 * interval[0] > 0:
        return "very wide"
    if not of_ratio and interval[0] >= 1e6:
        return " to ".join(f"{number(end / 1e6)}M" for end in interval)
    if of_ratio and interval[1] >= 2:
        return " to ".join(f"{end:,.2f}×" for end in interval)
    return " to ".join(map(change if of_ratio else number, interval))
