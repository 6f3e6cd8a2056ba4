"""A history in words, as a table and as JSON."""

import shlex
from typing import Any, NamedTuple

from rockslab.analysis.comparison.metrics import sense_of
from rockslab.analysis.history.follow import LevelChange, RunHistory, TrackHistory
from rockslab.analysis.history.levels import FEWEST_VALUES
from rockslab.analysis.history.runs import DatedRun
from rockslab.phrases import at_most, clipped, counted, listed
from rockslab.report.table import ABSENT, Row, Table, change, number, printable, show_table, wrapped

_MOST_SUSPECTS = 8
_MOST_CHANGES = 20
_MOST_ROWS = 60


class Told(NamedTuple):
    """A change in words."""

    heading: str
    lines: list[str]
    command: str


def when(run: DatedRun) -> str:
    return f"{run.started:%Y-%m-%d %H:%M}"


def scope(history: RunHistory) -> str:
    first, last = when(history.runs[0]), when(history.runs[-1])
    runs = f"{counted(len(history.runs), 'run')} from {first} to {last} UTC"
    return f"{counted(len(history.tracks), 'measurement')} over {runs}"


def summary(history: RunHistory) -> list[str]:
    """The answer first: what changed, and where things stand now."""
    tested = [found for found in history.tracks if found.is_long_enough]
    if not tested:
        return [f"There are too few runs to find a change. It takes {FEWEST_VALUES} runs of the same work."]
    steps = sum(not found.is_drift for found in history.changes)
    counts = [
        counted(count, noun) for count, noun in ((steps, "change"), (len(history.changes) - steps, "drift")) if count
    ]
    lines = [f"Found {' and '.join(counts)}." if counts else "No change of level was found."]
    changed = [found for found in tested if found.changes]
    if worse := [f"{found.track.title} ({share:.1%})" for found in changed if (share := _lasting_loss(found))]:
        lines[0] += f" Still worse than before: {listed(worse)}."
    elif any(sense_of(found.track.metric).better for found in changed):
        lines[0] += " Nothing is clearly worse now than it was before."
    if apart := [f"{found.track.title} ({_newest_change(found)})" for found in tested if found.newest_stands_apart]:
        lines.append(f"The newest run stands apart in {listed(apart)}. Another run will tell whether that is a change.")
    return lines


def _lasting_loss(history: TrackHistory) -> float:
    """It is 0 if a gain has undone the loss, apart from a rest that is smaller than any change that was found."""
    share = history.loss_at(history.found.segments[-1].level)
    return share if share > min(abs(found.ratio - 1) for found in history.changes) / 2 else 0


def _newest_change(history: TrackHistory) -> str:
    return change(history.track.figures[-1].value / history.found.segments[-1].level)


def told(found: LevelChange) -> Told:
    track, before, after = found.track, found.surely_before.run, found.surely_after.run
    sense = sense_of(track.metric)
    size = f"{found.ratio:,.2f} times as high" if found.ratio >= 2 else f"{abs(found.ratio - 1):.1%} "
    size += "" if found.ratio >= 2 else sense.above if found.ratio > 1 else sense.below
    figures = f"{track.metric} went from {number(found.before)} to {number(found.after)}"
    if found.is_drift:
        heading = f"{track.title} slowly became {size}"
        lines = [f"{figures}, between {before.name} and {after.name}. No single run stands out."]
    else:
        heading = f"{when(found.first.run)}: {track.title} became {size}"
        lines = [f"{figures}. The first run at the new level is {found.first.run.name}."]
        if track.figures.index(found.surely_after) - track.figures.index(found.surely_before) > 1:
            lines.append(f"The noise allows any run after {before.name}, up to {after.name}.")
    named = [f"{item.what} ({clipped(item.before)} → {clipped(item.after)})" for item in found.suspects]
    lines.append(
        f"Also changed: {listed(named, _MOST_SUSPECTS)}."
        if named
        else "Nothing else that the lab records changed. Look for other load on the host, or for a failing device."
    )
    if len(set(found.limiters) - {"unknown"}) == 2:
        lines.append(f"The limiter changed from {found.limiters[0]} to {found.limiters[1]}.")
    paths = [str(run.folder.path) for run in (before, after)]
    return Told(heading, lines, found.bisect or shlex.join(["rockslab", "compare", *paths]))


def worth_showing(history: RunHistory) -> list[TrackHistory]:
    """The tracks that changed come first. A track of a single run is shown only if all tracks are like that."""
    tracks = [found for found in history.tracks if len(found.track.figures) > 1] or history.tracks
    return sorted(tracks, key=lambda found: (not found.changes, not found.is_long_enough))


def levels_table(history: RunHistory, most_rows: int = _MOST_ROWS) -> Table:
    shown, rows = worth_showing(history)[:most_rows], []
    for found in shown:
        track, (segments, outliers, noise) = found.track, found.found
        cells = [track.title, track.metric, when(track.figures[segments[-1].first].run)]
        cells += [f"{len(track.figures):,}", number(segments[-1].level)]
        cells += [change(segments[-1].level / segments[0].level) if found.changes else ABSENT]
        cells += [ABSENT if noise is None else f"{noise:.1%}", str(len(outliers) or ABSENT)]
        rows.append(Row(cells))
    columns = ["measurement", "metric", "level since", "runs", "level now", "from first level", "noise", "outliers"]
    hidden = len(history.tracks) - len(shown)
    is_short = any(not found.is_long_enough for found in shown)
    notes = [
        f"A measurement with fewer than {FEWEST_VALUES} runs is not searched for changes." if is_short else "",
        f"--json has {counted(hidden, 'more measurement')}." if hidden else "",
    ]
    return Table("Levels", columns, rows, text_columns=3).without_empty_columns().with_notes(*notes)


def show_history(history: RunHistory) -> str:
    parts = ["\n".join(wrapped(line, "") for line in [f"History of {scope(history)}", *summary(history)])]
    if (older := len(history.changes) - _MOST_CHANGES) > 0:
        parts.append(f"The newest {_MOST_CHANGES} follow. The page and --json also have the other {older:,}.")
    for heading, lines, command in map(told, history.changes[-_MOST_CHANGES:]):
        body = [wrapped(f"  {line}", "    ") for line in lines]
        parts.append("\n".join([wrapped(heading), *body, printable(f"  Next: {command}").replace("\n", " ")]))
    parts.append(show_table(levels_table(history)))
    parts.append("\n".join(wrapped(f"Note: {note}") for note in at_most(history.notes, 20)))
    return "\n\n".join(filter(None, parts))


def as_json(history: RunHistory) -> dict[str, Any]:
    return {
        "runs": [run.name for run in history.runs],
        "changes": [_change_json(found) for found in history.changes if not found.is_drift],
        "drifts": [_change_json(found) for found in history.changes if found.is_drift],
        "measurements": [_track_json(found) for found in history.tracks],
        "notes": history.notes,
    }


def _identity(found: LevelChange | TrackHistory) -> dict[str, Any]:
    track = found.track
    case = track.case._asdict() | {"parameters": dict(track.case.parameters)}
    return {"title": track.title, **case, "metric": track.metric, "better": sense_of(track.metric).better}


def _change_json(found: LevelChange) -> dict[str, Any]:
    return _identity(found) | {
        "run": found.first.run.name,
        "change": found.ratio - 1,
        "before": found.before,
        "after": found.after,
        "between": [found.surely_before.run.name, found.surely_after.run.name],
        "also_changed": [suspect._asdict() for suspect in found.suspects],
        "limited_by": found.limiters,
        "bisect": found.bisect or None,
    }


def _track_json(found: TrackHistory) -> dict[str, Any]:
    names = [run_figure.run.name for run_figure in found.track.figures]
    return _identity(found) | {
        "noise": found.found.noise,
        "levels": [{"run": names[segment.first], "value": segment.level} for segment in found.found.segments],
        "outliers": [names[index] for index in found.found.outliers],
        "values": {run_figure.run.name: run_figure.value for run_figure in found.track.figures},
    }
