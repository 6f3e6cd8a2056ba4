"""A plan: everything that one host will do, and the rules that rockslab/host/rules/ applies to it."""

from collections.abc import Collection
from typing import Any, Literal

from rockslab.engines import engine_named
from rockslab.engines.abilities import demand_of
from rockslab.engines.raw import Command
from rockslab.findings import Finding, Reasoned
from rockslab.findings.deviations import Deviation
from rockslab.host.rules.choice import carried_over
from rockslab.model import Model
from rockslab.phrases import show_pairs


class _Rule(Model):
    work: int | None = None
    build: str | None = None
    """The rule governs the series of this work and build. None means all."""


class PeakRule(_Rule):
    kind: Literal["peak"] = "peak"
    steps: tuple[str, ...]
    """The steps whose rates count."""
    tries_at_least: int
    """Writers often lose speed with a few threads and gain with many, so the trials always go up to this count."""
    tolerance: float = 0.03
    """More threads must gain more than this share."""
    patience: int = 2
    """The trials end when so many larger counts have gained nothing."""


class SteadyRule(_Rule):
    kind: Literal["steady"] = "steady"
    seconds: float | None = None
    """With a budget: the time from the start of the run by which the work's first repeat must have ended."""


class PrecisionRule(_Rule):
    kind: Literal["precision"] = "precision"
    precision: float
    looks: tuple[int, ...]
    critical: tuple[float, ...]
    """Student's t at the corrected level, for 1, 2, 3 and more degrees of freedom."""


class BudgetRule(_Rule):
    kind: Literal["budget"] = "budget"
    seconds: float


Rule = PeakRule | SteadyRule | PrecisionRule | BudgetRule


UNTIL_STEADY = "until_steady"
"""The key in `Command.expect` of a step whose warm-up is left out of its rate."""


class Place(Model):
    """A scratch folder, and the filesystem that it must be on."""

    path: str
    kind: str
    space_bytes: int
    tmpfs_bytes: int = 0
    mount_point: str
    fstype: str
    drives: tuple[str, ...] = ()


class SharedLoad(Model):
    """Neighbouring series that have the same shared load run their first steps only once."""

    name: str
    steps: int
    immutable: tuple[str, ...]
    guessed_seconds: float = 0.0


class Series(Model):
    """Steps that share a database: one scenario, on one build, once."""

    scenario: str
    engine: str
    rocksdb: str
    build: str
    repeat: int
    shared_load: SharedLoad | None = None
    places: dict[str, Place]
    steps: dict[str, Command]
    """By the name of the step's raw folder."""
    deviations: tuple[Deviation, ...]
    memory_bytes: int
    guessed_seconds: float
    conditions: dict[str, Any] = {}
    """The conditions around each step. They are innermost, so that they observe only the step."""
    work: int = 0
    """The number by which rules know its work."""
    choice: dict[str, int] = {}
    """Its `threads` and `duration`, where a rule keeps one of several series that differ in these."""
    trial: bool = False
    """It only informs a rule, and gives no measurement."""
    modelled_on: str = ""
    """A later repeat has no `choice` until the rules have made it. Till then it repeats the series of this name."""

    @property
    def name(self) -> str:
        return next(iter(self.steps), "")

    @property
    def is_candidate(self) -> bool:
        return bool(self.choice) and not self.trial and self.repeat == 1

    def with_choice_of(self, chosen: "Series", model: "Series") -> "Series":
        """What the runner makes of this later repeat."""
        three = [series.plain() for series in (model, self, chosen)]
        commands = zip(*(series.pop("steps").values() for series in three), strict=True)
        steps = {name: carried_over(*versions) for name, versions in zip(self.steps, commands, strict=True)}
        return Series.model_validate(carried_over(*three) | {"steps": steps, "modelled_on": ""})

    def rate_patterns(self, command: Command) -> dict[str, Any] | None:
        """They come from the engine and are not stored, so a run from elsewhere cannot choose them."""
        # Rounds to steady state give no one rate.
        has_rate = command.timed and "steady_state" not in command.conditions
        if not (has_rate and (patterns := engine_named(self.engine).rate_patterns(command.flags))):
            return None
        if not command.expect.get(UNTIL_STEADY):
            patterns = patterns._replace(progress="")
        return patterns._asdict()


class Skip(Reasoned):
    """A step that a release cannot run. It is neither a measurement nor a failure."""

    scenario: str
    step: str
    rocksdb: str

    def __str__(self) -> str:
        return f"{self.scenario} {self.step}: {self.reason}"


class Plan(Model):
    series: tuple[Series, ...]
    profiled: tuple[Series, ...] = ()
    """The extra repeat under perf. It runs last, and gives no measurement."""
    skipped: tuple[Skip, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Notes on how the settings were read."""
    rules: tuple[Rule, ...] = ()
    """With rules, `series` has all that may run, and the runner leaves some out."""
    conditions: dict[str, Any] = {}
    """Modules of rockslab/host/conditions/, with their arguments, around the job and around each step."""

    @property
    def cautions(self) -> list[str]:
        """What a user should read before the run starts."""
        commands = [command for series in self.series for command in series.steps.values()]
        findings = [*self.findings, *(finding for command in commands for finding in command.findings)]
        lines = [f"{finding.kind}: {finding}" for finding in dict.fromkeys(findings)]
        return [*lines, *(f"skipped: {skip}" for skip in self.skipped)]

    def subject(self, work: int | None, build: str | None) -> str:
        """The name of what a rule governs: a scenario, its point in a sweep, and its build if it has several."""
        governed = [series for series in self.series if series.work == work]
        if not governed:
            return ""
        first = governed[0]
        words = [first.scenario]
        if point := {axis: value for command in first.steps.values() for axis, value in command.point.items()}:
            words.append(show_pairs(point))
        builds_of_scenario = {series.build for series in self.series if series.scenario == first.scenario}
        has_one_build = all(series.build == first.build for series in governed)
        if len(builds_of_scenario) > 1 and (build or has_one_build):
            words.append(f"on {build or first.build}")
        return " ".join(words)

    def as_decided(self, left_out: Collection[str]) -> "Plan":
        """Each later repeat that is not left out gets the choice of the first candidate that is not."""
        candidates = {series.name: series for series in self.series if series.is_candidate}
        chosen: dict[tuple[int, str], Series] = {}
        for name, candidate in candidates.items():
            if name not in left_out:
                chosen.setdefault((candidate.work, candidate.build), candidate)
        decided = []
        for series in self.series:
            if series.modelled_on and series.name not in left_out:
                series = series.with_choice_of(chosen[series.work, series.build], candidates[series.modelled_on])
            decided.append(series)
        return self.but(series=tuple(decided))

    def for_runner(self, names: Collection[str], hang_limit_seconds: int) -> dict[str, Any]:
        """The job of running the series of these names."""
        steps = {
            series.name: self._steps_for_runner(series, hang_limit_seconds)
            for series in (*self.series, *self.profiled)
            if series.name in names or series.is_candidate
        }
        return {
            "conditions": self.conditions,
            # The playbook's next task starts meanwhile, and would take CPU from the first step.
            "settle_seconds": 0.7,
            "candidates": {series.name: steps[series.name] for series in self.series if series.is_candidate},
            "series": [
                {
                    "places": {role: place.plain() for role, place in series.places.items()},
                    "shared_load": series.shared_load and series.shared_load.plain(),
                    "modelled_on": series.modelled_on,
                    "steps": steps[series.name],
                }
                for series in (*self.series, *self.profiled)
                if series.name in names
            ],
        }

    def _steps_for_runner(self, series: Series, hang_limit_seconds: int) -> list[dict[str, Any]]:
        engine = engine_named(series.engine)
        steps = []
        for name, command in series.steps.items():
            demand = demand_of(engine, command.flags) if command.timed else None
            duration = command.flags.get(engine.duration_flag or "", "")
            for_runner = {
                "id": name,
                "hang_limit_seconds": hang_limit_seconds,
                "data_use": engine.data_use(command.flags),
                # The sampler follows that many threads, and spreads its looks at them over that time.
                "measured_threads": demand.threads if demand else 0,
                "asked_seconds": int(duration) if duration.isdecimal() else 0,
                "patterns": series.rate_patterns(command) if self.rules else None,
                "conditions": self.conditions | command.conditions | series.conditions,
            }
            steps.append(command.plain() | for_runner)
        return steps
