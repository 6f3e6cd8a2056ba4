"""Drawing a chart as SVG that a page can hold inline."""

import io
import warnings
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from rockslab.report.figures import Chart

# Distinct to colour-blind readers as far as ten can be.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a5195", "#8c8c00", "#555", "#a6761d")
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#999",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#e8e8e8",
    "svg.fonttype": "none",
    "text.parse_math": False,
}


def draw(chart: Chart) -> str:
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": chart.title}), warnings.catch_warnings():
        # The browser sets the text, so a glyph that matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(10, chart.height_inches), layout="constrained")
        axes = figure.add_subplot()
        chart.draw(axes)
        if axes.get_legend_handles_labels()[0] and not axes.get_legend():
            axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
