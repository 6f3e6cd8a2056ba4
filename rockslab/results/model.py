"""A measurement: one result of one step on one host, with all that is needed to judge it."""

from pathlib import Path
from typing import Any

from pydantic import computed_field

from rockslab.diagnosis.model import Diagnosis, Limiter
from rockslab.engines.raw import Timeline
from rockslab.findings import Finding, of_kind, texts
from rockslab.findings.deviations import Deviation
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn
from rockslab.model import Model
from rockslab.phrases import at_most, show_pairs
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
    findings: tuple[Finding, ...] = ()
    """Its problems, its warnings and the thresholds that it misses."""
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

    @computed_field  # type: ignore[prop-decorator]
    @property
    def problems(self) -> tuple[str, ...]:
        """Why it is invalid, in words."""
        return texts(of_kind("problem", self.findings))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> tuple[str, ...]:
        return texts(of_kind("warning", self.findings))

    @property
    def planned_step(self) -> str:
        """Its key among the steps of its host's plan."""
        return self.raw.rpartition("/")[2].partition(".")[0]

    @property
    def misses(self) -> tuple[Finding, ...]:
        return of_kind("miss", self.findings)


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
    def shortfalls(self) -> list[tuple[str, Finding]]:
        """Where a rule did not get what the user asked for, or a trial was invalid: the subject and the warning."""
        shortfalls = []
        for decision in self.decisions:
            if decision.falls_short:
                shortfalls.append((f"{decision.subject} · {self.name}", decision.as_finding("warning")))
        for trial in self.trials:
            for problem in of_kind("problem", trial.findings)[:1]:
                warning = Warn.TRIAL_INVALID(tried=show_pairs(trial.parameters), problem=problem)
                shortfalls.append((f"{trial.scenario} · {self.name}", warning))
        return shortfalls

    @property
    def damage_note(self) -> Finding | None:
        if not self.damage:
            return None
        return (
            Problem.RUN_UNCHECKED(faults=self.damage) if self.from_stored else Problem.RUN_DAMAGED(faults=self.damage)
        )

    @property
    def trouble(self) -> Finding | None:
        """Why the host's results are not whole."""
        state, error = self.status.state, self.status.error
        if self.steps_left:
            return Problem.HOST_UNFINISHED(state=state, steps_left=len(self.steps_left), error=error)
        if not (self.record or self.from_stored):
            return Problem.HOST_NOT_BEGUN(state=state, error=error)
        return Problem.HOST_FAILED(error=error) if error else None

    @property
    def findings(self) -> list[Finding]:
        """Those that belong to no single measurement."""
        findings = [finding for finding in (self.trouble, self.damage_note) if finding]
        findings += [warning for _, warning in self.shortfalls]
        if self.record:
            findings += [*self.record.facts.findings, *self.record.plan.findings]
        return findings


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
        return at_most([str(host.damage_note) for host in self.hosts if host.damage], 10)

    @property
    def state(self) -> str:
        if any(host.status.state == "running" for host in self.hosts):
            return "running"
        return "partial" if any(host.trouble for host in self.hosts) else "complete"
