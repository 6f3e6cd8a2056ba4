"""A measurement: one result of one step on one host, with all that is needed to judge it."""

from pathlib import Path
from typing import Any

from rockslab.diagnosis.model import Diagnosis, Limiter
from rockslab.engines.raw import Timeline
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.phrases import at_most, listed, show_pairs
from rockslab.plan.model import Skip
from rockslab.results.decisions import Decided
from rockslab.results.store import HostRecord, Run, Status


class Measurement(Model):
    host: str
    scenario: str
    step: str
    engine: str
    rocksdb: str
    build: str
    repeat: int
    benchmark: str
    parameters: dict[str, str] = {}
    """What distinguishes it from other measurements of its step: its point, and the engine's own parameters."""
    point: dict[str, str] = {}
    """Its place in a sweep."""
    threads: int = 0
    """The threads that the step asked for. 0 where the engine has no such flag."""
    valid: bool
    problems: tuple[str, ...] = ()
    """Why it is invalid."""
    warnings: tuple[str, ...] = ()
    metrics: dict[str, float] = {}
    limited_by: Limiter = "unknown"
    diagnosis: Diagnosis = Diagnosis()
    """The reasons for `limited_by`."""
    published: dict[str, float] = {}
    comparable: bool = False
    """It is valid, has published figures, and did the published work on the right storage with a release build."""
    deviations: tuple[Deviation, ...] = ()
    timelines: dict[str, Timeline] = {}
    details: dict[str, Any] = {}
    note: str = ""
    commands: tuple[tuple[str, ...], ...] = ()
    """The commands that prepared its database, followed by its own command."""
    commands_left_out: int = 0
    """In a long series, the number of steps between its load and itself. plan.json has their commands."""
    raw: str = ""
    """The directory of its raw files, relative to the run's directory."""

    @property
    def misses(self) -> list[str]:
        """The user's thresholds that it fails."""
        return [f"{self.step} fails: {text}" for text in self.details.get("missed", ())]


class HostResults(Model):
    name: str
    status: Status
    record: HostRecord | None
    steps_left: tuple[str, ...]
    steps_to_redo: tuple[str, ...] = ()
    """The steps that a fault of the host made invalid. `resume` runs them again."""
    measurements: tuple[Measurement, ...]
    baselines: tuple[Measurement, ...] = ()
    """What fio got from the volumes under the measurements."""
    trials: tuple[Measurement, ...] = ()
    """Results that only informed a rule. Each has the values that it tried among its `parameters`."""
    decisions: tuple[Decided, ...] = ()
    damage: tuple[str, ...] = ()
    """Each raw file that is missing, empty or changed."""
    from_stored: bool = False
    """Because of the damage, the measurements are those of `results.json`."""

    @property
    def shortfalls(self) -> list[tuple[str, str]]:
        """Where a rule did not get what the user asked for, or a trial was invalid: the subject and the reason."""
        found = [(decision.subject, decision.reason) for decision in self.decisions if decision.falls_short]
        found += [
            (trial.scenario, f"The trial with {show_pairs(trial.parameters)} is invalid. {trial.problems[0]}")
            for trial in self.trials
            if not trial.valid
        ]
        return [(f"{subject} · {self.name}", reason) for subject, reason in found]

    @property
    def damage_note(self) -> str:
        if not self.damage:
            return ""
        if self.from_stored:
            return f"{listed(self.damage)}. The results are those stored in results.json, and cannot be checked."
        return f"{listed(self.damage)}. Restore the run's folder from a copy."

    @property
    def trouble(self) -> str:
        """Why the host's results are not whole; empty if they are."""
        if (self.record or self.from_stored) and not self.steps_left:
            return self.status.error
        left = f", {len(self.steps_left)} steps left" if self.steps_left else ""
        return f"{self.status.state}{left}. {self.status.error}".strip()


class Results(Model):
    run: Run
    hosts: tuple[HostResults, ...]
    path: Path | None = None
    """The run's folder."""

    @property
    def measurements(self) -> list[Measurement]:
        return [measurement for host in self.hosts for measurement in host.measurements]

    @property
    def skipped(self) -> list[Skip]:
        plans = [host.record.plan for host in self.hosts if host.record]
        return list(dict.fromkeys(skip for plan in plans for skip in plan.skipped))

    @property
    def baselines(self) -> list[Measurement]:
        return [baseline for host in self.hosts for baseline in host.baselines]

    @property
    def damage_notes(self) -> list[str]:
        return at_most([host.damage_note for host in self.hosts if host.damage], 10)

    @property
    def state(self) -> str:
        if any(host.status.state == "running" for host in self.hosts):
            return "running"
        return "partial" if any(host.trouble for host in self.hosts) else "complete"
