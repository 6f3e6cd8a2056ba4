"""A history in words, as a table, as JSON, and as a page with a chart for each track."""

import shlex
from typing import Any, NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from rockslab.analysis.history.follow import LevelChange, RunHistory, TrackHistory
from rockslab.analysis.history.levels import FEWEST_VALUES
from rockslab.analysis.history.runs import DatedRun
from rockslab.findings import texts
from rockslab.findings.analysis import first_of
from rockslab.phrases import clipped, counted, listed
from rockslab.report.table import ABSENT, Row, Table, change, number, printable, show_table, wrapped
from rockslab.templates import render_html

_MOST_SUSPECTS = 8
_MOST_CHANGES = 20
_MOST_ROWS = 60
_MOST_CHARTS = 100


class Told(NamedTuple):
    """A change in words."""

    heading: str
    lines: list[str]
    command: str


def _when(run: DatedRun) -> str:
    return f"{run.started:%Y-%m-%d %H:%M}"


def _scope(history: RunHistory) -> str:
    first, last = _when(history.runs[0]), _when(history.runs[-1])
    runs = f"{counted(len(history.runs), 'run')} from {first} to {last} UTC"
    return f"{counted(len(history.tracks), 'measurement')} over {runs}"


def _summary(history: RunHistory) -> list[str]:
    """The answer first: what changed, and where things stand now."""
    tested = [of_track for of_track in history.tracks if of_track.is_long_enough]
    if not tested:
        return [f"There are too few runs to find a change. It takes {FEWEST_VALUES} runs of the same work."]
    drifts = sum(level_change.is_drift for level_change in history.changes)
    nouns = {"change": len(history.changes) - drifts, "drift": drifts}
    counts = [counted(count, noun) for noun, count in nouns.items() if count]
    lines = [f"Found {' and '.join(counts)}." if counts else "No change of level was found."]
    changed = [of_track for of_track in tested if of_track.changes]
    if worse := [f"{of_track.track.title} ({share:.1%})" for of_track in changed if (share := _lasting_loss(of_track))]:
        lines[0] += f" Still worse than before: {listed(worse)}."
    elif any(of_track.track.direction.better for of_track in changed):
        lines[0] += " Nothing is clearly worse now than it was before."
    if apart := [
        f"{of_track.track.title} ({_newest_change(of_track)})" for of_track in tested if of_track.newest_stands_apart
    ]:
        lines.append(f"The newest run stands apart in {listed(apart)}. Another run will tell whether that is a change.")
    return lines


def _lasting_loss(history: TrackHistory) -> float:
    """It is 0 if a gain has undone the loss, apart from a rest that is smaller than any change that was found."""
    share = history.loss_at(history.levels.segments[-1].level)
    return share if share > min(abs(level_change.ratio - 1) for level_change in history.changes) / 2 else 0


def _newest_change(history: TrackHistory) -> str:
    return change(history.track.figures[-1].value / history.levels.segments[-1].level)


def _told(shift: LevelChange) -> Told:
    track, before, after = shift.track, shift.surely_before.run, shift.surely_after.run
    if shift.ratio >= 2:
        size = f"{shift.ratio:,.2f} times as high"
    else:
        size = f"{abs(shift.ratio - 1):.1%} {track.direction.above if shift.ratio > 1 else track.direction.below}"
    figures = f"{track.metric} went from {number(shift.before)} to {number(shift.after)}"
    if shift.is_drift:
        heading = f"{track.title} slowly became {size}"
        lines = [f"{figures}, between {before.name} and {after.name}. No single run stands out."]
    else:
        heading = f"{_when(shift.first.run)}: {track.title} became {size}"
        lines = [f"{figures}. The first run at the new level is {shift.first.run.name}."]
        if track.figures.index(shift.surely_after) - track.figures.index(shift.surely_before) > 1:
            lines.append(f"The noise allows any run after {before.name}, up to {after.name}.")
    named = [f"{item.what} ({clipped(item.before)} → {clipped(item.after)})" for item in shift.suspects]
    lines.append(
        f"Also changed: {listed(named, _MOST_SUSPECTS)}."
        if named
        else "Nothing else that the lab records changed. Look for other load on the host, or for a failing device."
    )
    if len(set(shift.limiters) - {"unknown"}) == 2:
        lines.append(f"The limiter changed from {shift.limiters[0]} to {shift.limiters[1]}.")
    paths = [str(run.folder.path) for run in (before, after)]
    return Told(heading, lines, shift.bisect or shlex.join(["rockslab", "compare", *paths]))


def _worth_showing(history: RunHistory) -> list[TrackHistory]:
    """The tracks that changed come first. A track of a single run is shown only if all tracks are like that."""
    tracks = [of_track for of_track in history.tracks if len(of_track.track.figures) > 1] or history.tracks
    return sorted(tracks, key=lambda of_track: (not of_track.changes, not of_track.is_long_enough))


def _levels_table(history: RunHistory, most_rows: int = _MOST_ROWS) -> Table:
    shown, rows = _worth_showing(history)[:most_rows], []
    for of_track in shown:
        track, (segments, outliers, noise) = of_track.track, of_track.levels
        cells = [track.title, track.metric, _when(track.figures[segments[-1].first].run)]
        cells += [f"{len(track.figures):,}", number(segments[-1].level)]
        cells += [change(segments[-1].level / segments[0].level) if of_track.changes else ABSENT]
        cells += [ABSENT if noise is None else f"{noise:.1%}", str(len(outliers) or ABSENT)]
        rows.append(Row(cells))
    columns = ["measurement", "metric", "level since", "runs", "level now", "from first level", "noise", "outliers"]
    hidden = len(history.tracks) - len(shown)
    is_short = any(not of_track.is_long_enough for of_track in shown)
    notes = [
        f"A measurement with fewer than {FEWEST_VALUES} runs is not searched for changes." if is_short else "",
        f"--json has {counted(hidden, 'more measurement')}." if hidden else "",
    ]
    return Table("Levels", columns, rows, text_columns=3).without_empty_columns().with_notes(*notes)


def show_history(history: RunHistory) -> str:
    parts = ["\n".join(wrapped(line, "") for line in [f"History of {_scope(history)}", *_summary(history)])]
    if (older := len(history.changes) - _MOST_CHANGES) > 0:
        parts.append(f"The newest {_MOST_CHANGES} follow. The page and --json also have the other {older:,}.")
    for heading, lines, command in map(_told, history.changes[-_MOST_CHANGES:]):
        body = [wrapped(f"  {line}", "    ") for line in lines]
        parts.append("\n".join([wrapped(heading), *body, printable(f"  Next: {command}").replace("\n", " ")]))
    parts.append(show_table(_levels_table(history)))
    parts.append("\n".join(wrapped(f"Note: {note}") for note in first_of(history.notes, 20)))
    return "\n\n".join(filter(None, parts))


def as_json(history: RunHistory) -> dict[str, Any]:
    return {
        "runs": [run.name for run in history.runs],
        "changes": [_change_json(step) for step in history.changes if not step.is_drift],
        "drifts": [_change_json(step) for step in history.changes if step.is_drift],
        "measurements": [_track_json(of_track) for of_track in history.tracks],
        "notes": texts(history.notes),
        "findings": [note.plain() for note in history.notes],
    }


def _identity(subject: LevelChange | TrackHistory) -> dict[str, Any]:
    track = subject.track
    case = track.case._asdict() | {"parameters": dict(track.case.parameters)}
    return {"title": track.title, **case, "metric": track.metric, "better": track.direction.better}


def _change_json(level_change: LevelChange) -> dict[str, Any]:
    return _identity(level_change) | {
        "run": level_change.first.run.name,
        "change": level_change.ratio - 1,
        "before": level_change.before,
        "after": level_change.after,
        "between": [level_change.surely_before.run.name, level_change.surely_after.run.name],
        "also_changed": [suspect._asdict() for suspect in level_change.suspects],
        "limited_by": level_change.limiters,
        "bisect": level_change.bisect or None,
    }


def _track_json(of_track: TrackHistory) -> dict[str, Any]:
    names = [run_figure.run.name for run_figure in of_track.track.figures]
    return _identity(of_track) | {
        "noise": of_track.levels.noise,
        "levels": [{"run": names[segment.first], "value": segment.level} for segment in of_track.levels.segments],
        "outliers": [names[index] for index in of_track.levels.outliers],
        "values": {run_figure.run.name: run_figure.value for run_figure in of_track.track.figures},
    }


def history_html(history: RunHistory) -> str:
    tracks = _worth_showing(history)[:_MOST_CHARTS]
    places = {run.name: place for place, run in enumerate(history.runs)}
    data = {
        "runs": [[run.name, _when(run)] for run in history.runs],
        "tracks": [_chart(of_track, places) for of_track in tracks],
    }
    return render_html(
        "report/history.html.j2",
        scope=_scope(history),
        summary=_summary(history),
        notes=texts(history.notes),
        charts=[
            (of_track.track, of_track.track.direction.better, [_told(step) for step in of_track.changes])
            for of_track in tracks
        ],
        table=_levels_table(history, _MOST_CHARTS),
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
