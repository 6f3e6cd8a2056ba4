"""What the runner decided by a plan's rules, and what it must know of that to go on after an interruption."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from rockslab.errors import LabError
from rockslab.host.runner import rates
from rockslab.host.runner.schedule import DEADLINE
from rockslab.host.runner.step import was_killed
from rockslab.model import Model
from rockslab.plan.model import Plan, Series
from rockslab.results.store import HostFolder, read_json


class Decided(Model):
    """The raw file that rockslab/host/runner/schedule.py writes for a decision."""

    kind: str
    reason: str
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


def read_decisions(folders: dict[tuple[str, int], Path]) -> list[Decided]:
    """In the order in which they were made. The check of the raw files reports a file that cannot be read."""
    found = []
    for _, name, folder in sorted((attempt, name, folder) for (name, attempt), folder in folders.items()):
        if name.startswith("decision-"):
            with suppress(LabError):
                found.append(Decided.read_stored(read_json(folder / "outcome.json"), name))
    return found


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
    left_out, waiting = left_out_by(decisions), {series.name for series in to_run}
    outcomes = {key: _outcome(folder) for key, folder in folders.items()}
    spent += sum(outcome.get("seconds") or 0 for outcome in outcomes.values() if "shared_with" not in outcome)
    closed = {decision.rule for decision in decisions if decision.is_final}
    rules = [rule.plain() | {"number": number} for number, rule in enumerate(plan.rules) if number not in closed]
    # Once the budget has ended, only the rest of the first repeat is left, and the user has asked for that.
    if any(decision.kind == DEADLINE for decision in decisions):
        rules = [rule for rule in rules if rule["kind"] != "budget"]
    finished = {step: (step, at) for step, at in sorted(folders) if outcomes[step, at].get("status") == "finished"}
    killed = {step for (step, _), outcome in outcomes.items() if was_killed(outcome)}
    rows = []
    measured = {series.name for series in plan.series}
    for series in (*plan.series, *(extra for extra in to_run if extra.name not in measured)):
        if series.name in left_out:
            continue
        done = {step: finished[step] for step in series.steps if step in finished and series.name not in waiting}
        rows.append(
            series.model_dump(include={"work", "build", "choice", "trial"})
            | {"name": series.name, "ended": series.name not in waiting}
            | {"repeat": series.repeat if series.name in measured else 0}
            | {"seconds": sum(outcomes[key]["seconds"] for key in done.values() if "shared_with" not in outcomes[key])}
            | {"was_killed_before": any(step in killed for step in series.steps)}
            | {"readings": _readings(series, {step: folders[key] for step, key in done.items()})}
        )
    return {
        "rules": [rule | {"seconds": rule["seconds"] - spent} if rule.get("seconds") else rule for rule in rules],
        "rows": rows,
    }


def _outcome(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / "outcome.json").read_bytes()))
    return {}


def _readings(series: Series, folders: dict[str, Path]) -> dict[str, Any]:
    found = {}
    for step, folder in folders.items():
        if patterns := series.rate_patterns(series.steps[step]):
            with suppress(OSError):
                found[series.steps[step].step] = rates.read(str(folder), patterns)
    return found
