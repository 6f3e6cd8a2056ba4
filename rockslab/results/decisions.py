"""What the runner decided by a plan's rules, and what it must know of that to go on after an interruption."""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rockslab.errors import LabError
from rockslab.findings import Reasoned, declared
from rockslab.host.runner import rates
from rockslab.host.runner.schedule import DEADLINE
from rockslab.host.runner.step import was_killed
from rockslab.plan.model import Plan, Series
from rockslab.results.store import HostFolder, read_json


class Decided(Reasoned):
    """The raw file that rockslab/host/runner/schedule.py writes for a decision."""

    kind: str
    subject: str = ""
    """Not in the file: the name of the work and the build."""
    rule: int | None = None
    """Its position in the plan's rules."""
    work: int | None = None
    build: str | None = None
    left_out: tuple[str, ...] = ()
    """The names of series."""
    is_final: bool = True
    falls_short: bool = False


def read_decision(outcome: object, origin: str) -> Decided:
    """The runner writes a code and its values. Older releases wrote the words alone."""
    decision = Decided.read_stored(outcome, origin)
    if decision.reason:
        return decision
    try:
        return decision.because(declared()[decision.code](**decision.values))
    except (KeyError, TypeError, ValueError):  # A later release wrote it.
        return decision.but(reason=decision.code)


def read_decisions(folders: dict[tuple[str, int], Path]) -> list[Decided]:
    """In the order in which they were made. The check of the raw files reports a file that cannot be read."""
    decisions = []
    for _, name, folder in sorted((attempt, name, folder) for (name, attempt), folder in folders.items()):
        if name.startswith("decision-"):
            with suppress(LabError):
                decisions.append(read_decision(read_json(folder / "outcome.json"), name))
    return decisions


def left_out_by(decisions: Collection[Decided]) -> set[str]:
    return {name for decision in decisions for name in decision.left_out}


def open_trials(plan: Plan, decisions: Collection[Decided]) -> set[str]:
    """The names of the trials whose rule has not chosen yet."""
    chosen = {
        (decision.work, decision.build) for decision in decisions if decision.kind == "peak" and decision.is_final
    }
    return {series.name for series in plan.series if series.trial and (series.work, series.build) not in chosen}


def still_wanted(host: HostFolder, series: list[Series]) -> list[Series]:
    left_out = left_out_by(read_decisions(host.raw_folders()))
    return [planned for planned in series if planned.name not in left_out]


def rules_for_runner(plan: Plan, host: HostFolder, to_run: Collection[Series], spent: float = 0) -> dict[str, Any]:
    """The rules that are still open, and a row for each series that is not left out. See rockslab/host/rules/.

    `spent` is the part of a budget that goes to other things than steps.
    """
    if not plan.rules:
        return {}
    folders = host.raw_folders()
    decisions = read_decisions(folders)
    outcomes = {key: _outcome(folder) for key, folder in folders.items()}
    spent += _seconds_of(outcomes.values())
    left_out, waiting = left_out_by(decisions), {series.name for series in to_run}
    measured = {series.name for series in plan.series}
    extras = [series.but(repeat=0) for series in to_run if series.name not in measured]
    history = _History(folders, outcomes)
    return {
        "rules": list(_open_rules(plan, decisions, spent)),
        "rows": [
            history.row(series, series.name in waiting)
            for series in (*plan.series, *extras)
            if series.name not in left_out
        ],
    }


def _open_rules(plan: Plan, decisions: list[Decided], spent_seconds: float) -> Iterator[dict[str, Any]]:
    closed = {decision.rule for decision in decisions if decision.is_final}
    # Once the budget has ended, only the rest of the first repeat is left, and the user has asked for that.
    budget_has_ended = any(decision.kind == DEADLINE for decision in decisions)
    for number, rule in enumerate(plan.rules):
        if number in closed or (budget_has_ended and rule.kind == "budget"):
            continue
        for_runner = rule.plain() | {"number": number}
        if for_runner.get("seconds"):
            for_runner["seconds"] -= spent_seconds
        yield for_runner


class _History:
    """What earlier attempts did. Both arguments are by step and attempt."""

    def __init__(self, folders: dict[tuple[str, int], Path], outcomes: dict[tuple[str, int], dict[str, Any]]) -> None:
        self._killed = {step for (step, _), outcome in outcomes.items() if was_killed(outcome)}
        self._finished: dict[str, tuple[Path, dict[str, Any]]] = {}
        for step, attempt in sorted(folders):
            if outcomes[step, attempt].get("status") == "finished":
                self._finished[step] = folders[step, attempt], outcomes[step, attempt]

    def row(self, series: Series, is_waiting: bool) -> dict[str, Any]:
        done = {} if is_waiting else {step: self._finished[step] for step in series.steps if step in self._finished}
        return series.model_dump(include={"work", "build", "repeat", "choice", "trial"}) | {
            "name": series.name,
            "ended": not is_waiting,
            "seconds": _seconds_of(outcome for _, outcome in done.values()),
            "was_killed_before": not self._killed.isdisjoint(series.steps),
            "readings": _readings(series, {step: folder for step, (folder, _) in done.items()}),
        }


def _seconds_of(outcomes: Iterable[dict[str, Any]]) -> float:
    """A shared load counts once."""
    return sum(outcome.get("seconds") or 0 for outcome in outcomes if "shared_with" not in outcome)


def _outcome(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / "outcome.json").read_bytes()))
    return {}


def _readings(series: Series, folders: dict[str, Path]) -> dict[str, Any]:
    readings = {}
    for step, folder in folders.items():
        if patterns := series.rate_patterns(series.steps[step]):
            with suppress(OSError):
                readings[series.steps[step].step] = rates.read(str(folder), patterns)
    return readings
