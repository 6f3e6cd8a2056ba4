"""A history as one page, with a chart for each track."""

from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from rockslab.analysis.history.follow import RunHistory, TrackHistory
from rockslab.report import history as words
from rockslab.report.table import change
from rockslab.templates import render_html

_MOST_CHARTS = 100


def history_html(history: RunHistory) -> str:
    tracks = words.worth_showing(history)[:_MOST_CHARTS]
    places = {run.name: place for place, run in enumerate(history.runs)}
    data = {
        "runs": [[run.name, words.when(run)] for run in history.runs],
        "tracks": [_chart(of_track, places) for of_track in tracks],
    }
    return render_html(
        "report/history.html.j2",
        scope=words.scope(history),
        summary=words.summary(history),
        notes=history.notes,
        charts=[
            (of_track.track, of_track.track.direction.better, [words.told(step) for step in of_track.changes])
            for of_track in tracks
        ],
        table=words.levels_table(history, _MOST_CHARTS),
        data=htmlsafe_json_dumps(data, separators=(",", ":")),
    )


def _chart(history: TrackHistory, places: dict[str, int]) -> dict[str, Any]:
    """`runs` points into the page's list of runs. The other indexes count the track's own runs."""
    figures = history.track.figures
    indexes = {run_figure.run.name: index for index, run_figure in enumerate(figures)}
    return {
        "runs": [places[name] for name in indexes],
        "values": [float(f"{run_figure.value:.6g}") for run_figure in figures],
        "commits": [run_figure.work.build.get("commit", "") for run_figure in figures],
        "outliers": history.levels.outliers,
        "levels": [[segment.first, segment.last, segment.level] for segment in history.levels.segments],
        "changes": [
            {
                "at": indexes[step.first.run.name],
                "between": [indexes[step.surely_before.run.name], indexes[step.surely_after.run.name]],
                "label": change(step.ratio),
                "colour": "bad" if step.loss > 0 else "good" if step.loss < 0 else "faint",
            }
            for step in history.changes
            if not step.is_drift
        ],
    }
