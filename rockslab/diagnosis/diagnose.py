"""From a step's raw files and one of its readings to a diagnosis and the costs of an operation."""

from typing import NamedTuple

from rockslab.diagnosis import costs, experiments, rules
from rockslab.diagnosis.account import Account, State, account_of
from rockslab.diagnosis.evidence import evidence_for
from rockslab.diagnosis.model import PHRASES, Diagnosis
from rockslab.diagnosis.observation import Capacity, Observation
from rockslab.diagnosis.stretch import Stretch
from rockslab.engines.abilities import Demand
from rockslab.engines.raw import RawStep, Reading


class Diagnosed(NamedTuple):
    diagnosis: Diagnosis = Diagnosis()
    costs: dict[str, float] = {}


def diagnose(
    raw: RawStep, reading: Reading, demand: Demand | None, machine: Capacity, rerun: experiments.Rerun
) -> Diagnosed:
    if saturation := reading.saturation:
        reading = reading.but(
            window=saturation.window, metrics=reading.metrics | {"ops_per_sec": saturation.ops_per_sec}
        )
    if reading.problems or not reading.window or not reading.metrics.get("ops_per_sec"):
        return Diagnosed()
    if not (stretch := Stretch.of(raw, reading.window)):
        too_short = "The measurement was too short to be diagnosed. Let it run for at least 3 s."
        return Diagnosed(Diagnosis(evidence=(too_short,) if demand else ()))
    per_operation = costs.of_process(stretch, reading.metrics["ops_per_sec"])
    if not demand:
        return Diagnosed(costs=per_operation)
    waited = bool(saturation and saturation.waited_for_compaction)
    seen = Observation(raw, reading.metrics, stretch, demand.of_instances(raw.command.processes), machine, waited)
    account = account_of(seen)
    per_operation |= costs.of_threads(seen, account)
    limiter = rules.limiter_of(seen, account)
    experiment = experiments.experiment_for(limiter, seen, account[State.NEIGHBOURS] >= rules.DISTURBED_SHARE)
    shown = _in_whole_percent(account)
    diagnosis = Diagnosis(
        limited_by=limiter,
        phrase=PHRASES[limiter],
        evidence=evidence_for(limiter, seen, shown, per_operation),
        runner_up=rules.runner_up(seen, account, limiter),
        experiment=experiments.command(rerun, experiment.changes),
        expectation=experiment.expectation,
        account={str(state): part for state, part in shown.items() if part} if shown[State.UNEXPLAINED] < 1 else {},
    )
    return Diagnosed(diagnosis, per_operation)


def _in_whole_percent(account: Account) -> Account:
    """The largest remainders are rounded up, so that the shares that a reader sees add up to 100%."""
    exact = {activity: 100 * share / sum(account.values()) for activity, share in account.items()}
    whole = {activity: int(percent) for activity, percent in exact.items()}
    for activity in sorted(exact, key=lambda activity: whole[activity] - exact[activity])[: 100 - sum(whole.values())]:
        whole[activity] += 1
    return Account(float, {state: whole[state] / 100 for state in sorted(whole, key=lambda state: -whole[state])})
