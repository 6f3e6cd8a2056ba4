"""Drawing a chart as SVG that a page can hold inline."""

import io
import warnings
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from rockslab.report.figures import Chart

# Distinct to colour-blind readers as far as ten can be.
_COLOURS = ("#2470b8", "#d98e04", "#12907c", "#cc79a7", "#d55e00", "#56b4e9", "#7a5195", "#8c8c00", "#555", "#a6761d")
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#cdd3db",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "axes.labelcolor": "#5d6877",
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e3e6eb",
    "svg.fonttype": "none",
    "text.color": "#1c2430",
    "text.parse_math": False,
    **{f"{axis}tick.color": "#cdd3db" for axis in "xy"},
    **{f"{axis}tick.labelcolor": "#5d6877" for axis in "xy"},
}
_WIDE_INCHES, _NARROW_INCHES = 11.5, 4.6
_LEGEND_LINE_INCHES = 0.2


def draw(chart: Chart) -> str:
    """Two drawings, of which the style sheet shows one: a wide one, and a narrow one for phones."""
    return _draw(chart, is_narrow=False) + _draw(chart, is_narrow=True)


def _draw(chart: Chart, is_narrow: bool) -> str:
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": f"{chart.title} {is_narrow}"}), warnings.catch_warnings():
        # Very long labels leave no room for the layout, which then keeps its default margins.
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        # The browser sets the text, so a glyph that matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(
            figsize=(_NARROW_INCHES if is_narrow else _WIDE_INCHES, chart.height_inches), layout="constrained"
        )
        axes = figure.add_subplot()
        chart.draw(axes)
        if axes.get_legend_handles_labels()[0] and not axes.get_legend():
            axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        if is_narrow and (legend := axes.get_legend()):
            labels = [label.get_text() for label in legend.get_texts()]
            figure.legend(list(filter(None, legend.legend_handles)), labels, loc="outside lower left", frameon=False)
            figure.set_figheight(chart.height_inches + _LEGEND_LINE_INCHES * len(labels))
            legend.remove()
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
