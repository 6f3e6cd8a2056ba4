"""The answer of `rockslab tune`, in words and as JSON."""

from typing import Any, NamedTuple

from rockslab.analysis.tuner.goal import P99, SPACE, SUSTAINED, THROUGHPUT, space_of
from rockslab.analysis.tuner.moves import Move
from rockslab.analysis.tuner.search import LEAST_GAIN, Tuned
from rockslab.analysis.tuner.trials import OptionTrials
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, show_option, show_value
from rockslab.metrics import DRAINED_OPS_PER_SEC
from rockslab.phrases import counted, show_change, show_change_interval, show_seconds
from rockslab.report.table import wrapped

_GOALS = {THROUGHPUT: "throughput", SUSTAINED: "sustained rate", P99: "p99", SPACE: "space"}
_HIDDEN_GAIN = 1.15
_FOR_MEMORY = "it keeps the memory as it was"
_NEVER_TRIED = (
    *(Remedy.HIGHER_RATE_LIMIT, Remedy.USUAL_STALL_LIMITS, Remedy.USUAL_PENDING_LIMIT, Remedy.AUTOMATIC_COMPACTION),
    *(Remedy.MORE_MEMTABLE_MEMORY, Remedy.LARGER_WAL, Remedy.COMPACT_DELETIONS, Remedy.FASTER_DRIVE),
)


class ChangedOption(NamedTuple):
    option: str
    before: str | None
    after: str
    reason: str
    ratio: float | None
    """The metric with the change over the metric without it, given for the first option of a change."""


class TunedOptions:
    def __init__(self, tuned: Tuned[Move], trials: OptionTrials, is_a_copy: bool) -> None:
        self._tuned, self._trials, self._is_a_copy = tuned, trials, is_a_copy
        self._changes = self._changed_options()

    def text(self, written_to: str) -> str:
        tuned, trials = self._tuned, self._trials
        lines = [wrapped(self._answer())]
        cells = [(show_option(change.option), _from_to(change)) for change in self._changes]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        for change, (option, values) in zip(self._changes, cells, strict=True):
            gain = f"{show_change(change.ratio)}; " if change.ratio else ""
            lines.append(f"  {option:<{widths[0]}}  {values:<{widths[1]}}  {gain}{change.reason}".rstrip())
        lines += [f"Written to {written_to}"] if tuned.changes else []
        effort = f"The search took {counted(trials.trials, 'trial')} in about {show_seconds(trials.seconds_spent())}."
        return "\n".join([*lines, "", *map(wrapped, [*self._caveats(), effort])])

    def plain(self) -> dict[str, Any]:
        tuned, goal = self._tuned, self._trials.goal
        changes = [change._asdict() | {"option": show_option(change.option)} for change in self._changes]
        return {
            "verdict": "change" if tuned.changes else "no change",
            "goal": goal.word,
            "metric": goal.metric.name,
            "ratio": self._of_metric(tuned.ratio),
            "interval": self._interval(),
            "space_ratio": self._space_ratio(),
            "changes": changes,
            "option_set": self._trials.options_of(tuned.changes),
            "caveats": self._caveats(),
            "trials": self._trials.trials,
            "runs": [results.run.id for results in self._trials.runs],
        }

    def _of_metric(self, score_ratio: float | None) -> float | None:
        return score_ratio and (1 / score_ratio if self._trials.goal.is_lower_better else score_ratio)

    def _interval(self) -> list[float] | None:
        return sorted(self._of_metric(end) or 0 for end in self._tuned.interval) if self._tuned.interval else None

    def _space_ratio(self) -> float | None:
        original, changed = map(space_of, self._trials.last_figures) if self._tuned.changes else (None, None)
        return changed / original if original and changed else None

    def _gain(self) -> str:
        goal, (low, high) = self._trials.goal, self._interval() or (1, 1)
        name = _GOALS.get(goal.word) or goal.metric.label or goal.metric.name
        name += " with the drain" if goal.metric is DRAINED_OPS_PER_SEC else ""
        ratio = self._of_metric(self._tuned.ratio) or 1
        return f"{name} {show_change(ratio)} (95% interval: {show_change_interval((low, high), ratio)})"

    def _answer(self) -> str:
        if not self._tuned.changes:
            if self._tuned.ratio:
                return f"No change is worth making. The best of the trials gave {self._gain()} in a fresh A/B run."
            return f"No change is worth making: none that was tried clearly gains {LEAST_GAIN:.0%} or more."
        costs = "no more memory"
        if (space := self._space_ratio()) and self._trials.goal.word != SPACE:
            more = f"{abs(space - 1):.0%} {'more' if space > 1 else 'less'} space"
            costs += f" and {'the same space' if abs(space - 1) < 0.005 else more}"
        return f"Change {counted(len(self._changes), 'option')}: {self._gain()}. That takes {costs}."

    def _changed_options(self) -> list[ChangedOption]:
        """The change that is worth most comes first."""
        tuned, own = self._tuned, self._trials.configuration.own
        after = own.changes(tuned.changes) or {}
        knobs = {move.knob for move in tuned.changes}
        worth = tuned.worth if len(knobs) > 1 else {}
        changes = []
        for move in sorted(tuned.changes, key=lambda move: -worth.get(move.knob, 0)):
            for place, name in enumerate(name for name in move.changes(own.options) if name in after):
                reason, ratio = ("", None) if place else (move.reason, self._of_metric(worth.get(move.knob)))
                changes.append(ChangedOption(name, own.options.get(name), after.pop(name), reason, ratio))
        return changes + [ChangedOption(name, own.options.get(name), after[name], _FOR_MEMORY, None) for name in after]

    def _caveats(self) -> list[str]:
        tuned, configuration = self._tuned, self._trials.configuration
        changed = {change.option for change in self._changes}
        caveats = []
        if len(tuned.worth) > 1 and tuned.changes:
            caveats.append("The gain beside an option is what it adds to the others, in the trials before the A/B run.")
        if CACHE_CAPACITY in changed:
            caveats.append("If the application makes its own block cache, give it the new size there.")
        if Remedy.DYNAMIC_LEVELS.option in changed and configuration.version < (8, 2):
            caveats.append(f"{Remedy.DYNAMIC_LEVELS.option}: {Remedy.DYNAMIC_LEVELS.cost}")
        if self._is_a_copy and any("compression" in option for option in changed):
            caveats.append(
                "The copy's values shrink alike under every compression, and real ones do not. Check the space."
            )
        if tuned.changes and configuration.scale != 1:
            caveats.append(
                f"The trials had {configuration.scale:.2g} of the keys, and smaller buffers with them. "
                "The sizes above are for the whole scenario. -e size=fit tries them with more data."
            )
        if self._trials.goal.word == THROUGHPUT and "target_ops_per_sec" in self._trials.last_figures[0]:
            caveats.append(f"No side can pass the scenario's target rate. --metric {THROUGHPUT} runs it unpaced.")
        if not tuned.changes and tuned.interval and tuned.interval[1] > _HIDDEN_GAIN:
            caveats.append("That much noise could hide a gain. Longer trials, or a quieter host, would show it.")
        if tuned.ran_out_of_time:
            caveats.append("The budget cut the search short. Run it again with a larger `budget` to go on.")
        for remedy in dict.fromkeys(self._trials.remedies_for(tuned.changes)):
            if remedy in _NEVER_TRIED:
                option = f"{show_option(remedy.option)}: " if remedy.option else ""
                caveats.append(f"The LOG calls for a change that the tuner never makes. {option}{remedy.change}")
        return caveats


def _from_to(change: ChangedOption) -> str:
    before = show_value(change.option, change.before) if change.before else "unset"
    return f"{before} → {show_value(change.option, change.after)}"
