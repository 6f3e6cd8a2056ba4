"""Measuring sets of options with the lab's own playbook. Each run has one side for each set."""

import json
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from rockslab.analysis.batches import Batches
from rockslab.analysis.tuner.configuration import Configuration
from rockslab.analysis.tuner.goal import P99, SPACE, Goal
from rockslab.analysis.tuner.moves import Move, Situation, proposed_moves
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.option_values import show_option, show_value, write_options
from rockslab.engines.rocksdb.user_options import AS_THEY_ARE
from rockslab.errors import LabError
from rockslab.metrics import DRAIN_SECONDS
from rockslab.phrases import show_number
from rockslab.results.logged_faults import logged_faults, reads_data
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figures_of
from rockslab.results.work import fingerprint

Side = tuple[Move, ...]
# Starting a run and collecting it.
_SECONDS_FOR_A_RUN = 15
_NOTABLE_DRAIN_SHARE = 0.05


class OptionTrials:
    """The search's `Bench`. Its `goal` and `configuration` are known once the original has run."""

    goal: Goal
    configuration: Configuration

    def __init__(
        self, batches: Batches, step: str, goal_word: str, most_added_space: float, say: Callable[[str], None]
    ) -> None:
        self._batches, self._step, self._say = batches, step, say
        self._goal_word, self._most_added_space = goal_word, most_added_space
        self.runs: list[Results] = []
        self.trials = 0
        self.last_figures: list[dict[str, float]] = []
        """Of each side of the last run."""
        self._measured: dict[frozenset[Move], list[tuple[Results, Measurement]]] = {}
        self._step_seconds = 0.0
        self._seconds_of_a_trial = 0.0

    def is_possible(self, side: Side) -> bool:
        return self.configuration.allows(side)

    def seconds_spent(self) -> float:
        """By the runs' own records, so that builds do not count, and a resumed search decides as it did before."""
        return self._step_seconds + _SECONDS_FOR_A_RUN * len(self.runs)

    def seconds_for(self, trials: int) -> float:
        return _SECONDS_FOR_A_RUN + trials * self._seconds_of_a_trial

    def proposals(self, side: Side) -> list[Move]:
        results, measurement = self._measured[frozenset(side)][-1]
        in_trials, figures = self.configuration.in_trials, measurement.metrics
        record = next(host.record for host in results.hosts if host.name == measurement.host)
        assert record
        faults = logged_faults(results, measurement)
        busiest = faults.log.busiest if faults else None
        return proposed_moves(
            Situation(
                options=in_trials.options | (in_trials.changes(side) or {}),
                remedies=faults.remedies if faults else [],
                limiter=measurement.limited_by,
                cores=record.facts.usable_threads,
                written_bytes=busiest.memtables.memory_bytes if busiest else 0,
                reads=reads_data(measurement),
                owes_compaction=figures.get(DRAIN_SECONDS.name, 0) > _NOTABLE_DRAIN_SHARE * figures.get("seconds", 0),
                wants_space=self.goal.word == SPACE,
                wants_latency=self.goal.word == P99,
            )
        )

    def remedies_for(self, side: Side) -> list[Remedy]:
        """Those that the LOG of its last trial calls for."""
        faults = logged_faults(*self._measured[frozenset(side)][-1])
        return faults.remedies if faults else []

    def measure(self, sides: Sequence[Side], repeats: int, stage: str) -> list[list[float]]:
        names = [self.options_of(side) for side in sides]
        distinct = list(dict.fromkeys(names))
        label = f"{len(self.runs) + 1:02}-{stage}-{fingerprint([names, repeats])[:6]}"
        self._say(f"Run {len(self.runs) + 1}, {stage}: {len(distinct)} × {repeats} trials")
        results = self._batches.stored(label)
        # If the original is invalid, the user may since have fixed the cause.
        if not results or not all(each.valid for each in self._of_side(results, AS_THEY_ARE, distinct)):
            results = self._batches.play(label, {"option_sets": distinct, "repeats": repeats})
        self._count(results, len(distinct) * repeats)
        measured = [self._of_side(results, name, distinct) for name in names]
        for side, measurements in zip(sides, measured, strict=True):
            self._store(side, results, measurements)
        self.last_figures = list(map(figures_of, measured))
        return [
            self._scores(side, self._in_words(side, beside=sides[0] if sides[1:] else ()), measurements)
            for side, measurements in zip(sides, measured, strict=True)
        ]

    def _in_words(self, side: Side, beside: Side) -> str:
        """How it differs from the first side of its run."""
        if side == beside:
            return "the best so far" if side else "the original"
        in_trials = self.configuration.in_trials
        ours, theirs = (in_trials.options | (in_trials.changes(each) or {}) for each in (side, beside))
        differing = [name for name in ours if ours[name] != theirs.get(name)]
        return ", ".join(f"{show_option(name)} {show_value(name, ours[name])}" for name in differing) or "the same"

    def options_of(self, side: Side) -> str:
        """As an item of the variable `option_sets`."""
        return write_options(self.configuration.in_trials.changes(side) or {}) if side else AS_THEY_ARE

    def _of_side(self, results: Results, name: str, names: list[str]) -> list[Measurement]:
        """By host and repeat. A step that prepares is among them only if it has failed."""
        of_side = [each for each in results.measurements if each.point.get("option_sets", names[0]) == name]
        chosen = [each for each in of_side if each.step == self._step or not each.valid]
        return sorted(chosen, key=lambda each: (each.host, each.repeat))

    def _count(self, results: Results, trials: int) -> None:
        assert results.path
        seconds = max(_seconds_of_steps(results.path / host.name) for host in results.hosts)
        self.runs.append(results)
        self.trials += trials
        self._step_seconds += seconds
        self._seconds_of_a_trial = max(1.0, seconds / trials, self._step_seconds / self.trials)

    def _store(self, side: Side, results: Results, measurements: list[Measurement]) -> None:
        invalid = [measurement for measurement in measurements if not measurement.valid]
        if invalid and not side:
            raise LabError(f"The scenario gives an invalid result with its own options: {invalid[0].problems[0]}")
        if len({(each.host, each.repeat) for each in measurements}) != len(measurements) and not invalid:
            raise LabError(f"Step {self._step} must give one result each time. Give it one benchmark, and no sweep.")
        if not measurements and not side:
            raise LabError(f"Step {self._step} was skipped. {' '.join(skip.reason for skip in results.skipped[:1])}")
        if not self._measured:
            self.goal = Goal.of(self._goal_word, measurements, self._most_added_space)
            faults = logged_faults(results, measurements[0])
            keys = faults.log.busiest.stored.entries if faults and faults.log.busiest else 0
            self.configuration = Configuration.of(results, measurements[0], keys)
        valid = [(results, measurement) for measurement in measurements if measurement.valid]
        self._measured.setdefault(frozenset(side), []).extend(valid)

    def _scores(self, side: Side, name: str, measurements: list[Measurement]) -> list[float]:
        scores = [self.goal.score(each.metrics) if each.valid else 0 for each in measurements]
        if not side and not all(scores):
            raise LabError(
                f"The scenario gives {self.goal.metric.name} of zero, which has no ratio. Choose a --metric."
            )
        if not (scores and all(scores)):
            self._say(f"  {name} is ruled out: it gave no valid result")
            return []
        original, changed = (figures_of(each for _, each in self._measured[frozenset(key)]) for key in ((), side))
        if spoilt := self.goal.what_is_spoilt(original, changed, any(move.may_cost_space for move in side)):
            self._say(f"  {name} is ruled out: it {spoilt}")
            return []
        value = self.goal.value(figures_of(measurements))
        self._say(f"  {show_number(value):>10} {self.goal.metric.unit.symbol}  {name}")
        return scores


def _seconds_of_steps(host_folder: Path) -> float:
    """From the start of its first step to the end of its last."""
    starts, ends = [], []
    for path in (*host_folder.glob("raw/*/outcome.json"), *host_folder.glob("raw/*/*/outcome.json")):
        outcome = json.loads(path.read_bytes())
        if "started" in outcome:
            starts.append(datetime.fromisoformat(outcome["started"]).timestamp())
            ends.append(starts[-1] + outcome.get("seconds", 0))
    return max(ends, default=0) - min(starts, default=0)
