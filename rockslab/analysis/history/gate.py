"""A history as a pass or a fail, for a nightly job."""

from itertools import pairwise
from statistics import median

from rockslab.analysis.comparison.gate import Gate
from rockslab.analysis.history.follow import RunHistory, TrackHistory
from rockslab.analysis.history.levels import FEWEST_VALUES
from rockslab.analysis.history.runs import DatedRun
from rockslab.analysis.history.tracks import Track
from rockslab.errors import LabError

_MISSED_TURNS = 3
"""A track that has missed more of its usual turns is no longer measured, and must not fail the gate for ever."""


def judge_history(history: RunHistory, threshold: float) -> Gate:
    """A gate that could not fail is refused, and so is never mistaken for a pass."""
    gate, newest = Gate(threshold, [], [], []), history.runs[-1]
    if not any(of_track.is_long_enough for of_track in history.tracks):
        raise LabError(
            f"--threshold needs {FEWEST_VALUES} runs of the same work, and no measurement has that many yet."
        )
    for of_track in history.tracks:
        track = of_track.track
        if not track.direction.better:
            raise LabError(f"More {track.metric} is neither better nor worse, so it has no regression. Set --metric.")
        if not of_track.is_long_enough:
            if track.figures[-1].run is newest:
                gate.doubts.append(f"{track.title} is not judged, because it has fewer than {FEWEST_VALUES} runs.")
        elif _is_retired(track, newest):
            gate.notes.append(f"{track.title} is not judged. Its last valid run is {track.figures[-1].run.name}.")
        else:
            _judge_track(of_track, gate)
    for name, host in newest.digest.hosts.items():
        problems = [host.trouble, *(problem for entry in host.entries for problem in entry.problems)]
        if problem := next(filter(None, problems), None):
            gate.doubts.append(f"The newest run, {newest.name}, lacks results of {name}: {problem}")
    return gate


def _is_retired(track: Track, newest: DatedRun) -> bool:
    times = [figure.run.started.timestamp() for figure in track.figures]
    turn = median(later - earlier for earlier, later in pairwise(times))
    return newest.started.timestamp() - times[-1] > _MISSED_TURNS * turn


def _judge_track(history: TrackHistory, gate: Gate) -> None:
    """The newest level is held against the best level. A single good run after a fix is enough to pass."""
    track, now = history.track, history.levels.segments[-1]
    level_loss, newest_loss = history.loss_at(now.level), history.loss_at(track.figures[-1].value)
    is_back = history.newest_stands_apart and newest_loss <= gate.threshold
    if level_loss > gate.threshold and not is_back:
        since, until = (track.figures[index].run.name for index in (now.first, history.best.last))
        gate.regressions.append(
            f"{track.title} is {level_loss:.1%} worse in {track.metric} since {since} than it was until {until}."
        )
    elif level_loss > gate.threshold:
        gate.notes.append(f"{track.title} is back at its best level, but so far only in the newest run.")
    elif history.newest_stands_apart and newest_loss > gate.threshold:
        gate.doubts.append(
            f"{track.title} is {newest_loss:.1%} worse in {track.metric}, but so far only in the newest run. "
            "Another run will tell whether that is a change."
        )
