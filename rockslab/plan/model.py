"""A plan: everything that one host will do."""

from typing import Any

from rockslab.engines import engine_named
from rockslab.engines.raw import Command
from rockslab.model import Model
from rockslab.phrases import show_pairs
from rockslab.plan.rule_types import Rule
from rockslab.scenario.deviation import Deviation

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

    @property
    def name(self) -> str:
        return next(iter(self.steps), "")

    def rate_patterns(self, command: Command) -> dict[str, Any] | None:
        """They come from the engine and are not stored, so a run from elsewhere cannot choose them."""
        found = engine_named(self.engine).rate_patterns(command.flags) if command.timed else None
        return found and (found if command.expect.get(UNTIL_STEADY) else found._replace(progress=""))._asdict()


class Skip(Model):
    """A step that a release cannot run. It is neither a measurement nor a failure."""

    scenario: str
    step: str
    rocksdb: str
    reason: str

    def __str__(self) -> str:
        return f"{self.scenario} {self.step}: {self.reason}"


class Plan(Model):
    series: tuple[Series, ...]
    profiled: tuple[Series, ...] = ()
    """The extra repeat under perf. It runs last, and gives no measurement."""
    skipped: tuple[Skip, ...] = ()
    notes: tuple[str, ...] = ()
    """How the settings were read."""
    rules: tuple[Rule, ...] = ()
    """With rules, `series` has all that may run, and the runner leaves some out."""
    conditions: dict[str, Any] = {}
    """Modules of rockslab/host/conditions/, with their arguments, around the job and around each step."""

    @property
    def cautions(self) -> list[str]:
        """What a user should read before the run starts."""
        commands = [command for series in self.series for command in series.steps.values()]
        warnings = dict.fromkeys(f"warning: {text}" for command in commands for text in command.warnings)
        return [*(f"note: {note}" for note in self.notes), *warnings, *(f"skipped: {skip}" for skip in self.skipped)]

    def subject(self, work: int | None, build: str | None) -> str:
        """The name of what a rule governs: a scenario, its point in a sweep, and its build if it has several."""
        own = [series for series in self.series if series.work == work]
        if not own:
            return ""
        point = {axis: value for command in own[0].steps.values() for axis, value in command.point.items()}
        several = len({series.build for series in self.series if series.scenario == own[0].scenario}) > 1
        on_build = (
            f"on {build or own[0].build}" if several and (build or all(s.build == own[0].build for s in own)) else ""
        )
        return " ".join(filter(None, [own[0].scenario, show_pairs(point), on_build]))

    def for_runner(self, series: list[Series], hang_limit_seconds: int) -> dict[str, Any]:
        return {
            "conditions": self.conditions,
            # The playbook's next task starts meanwhile, and would take CPU from the first step.
            "settle_seconds": 0.7,
            "series": [
                {
                    "places": {role: place.plain() for role, place in planned.places.items()},
                    "shared_load": planned.shared_load and planned.shared_load.plain(),
                    "steps": [
                        command.plain()
                        | {"id": name, "hang_limit_seconds": hang_limit_seconds}
                        | {"data_use": engine_named(planned.engine).data_use(command.flags)}
                        | {"measured_threads": engine_named(planned.engine).measured_threads(command)}
                        | {"asked_seconds": engine_named(planned.engine).asked_seconds(command)}
                        | {"patterns": planned.rate_patterns(command) if self.rules else None}
                        | {"conditions": self.conditions | command.conditions | planned.conditions}
                        for name, command in planned.steps.items()
                    ],
                }
                for planned in series
            ],
        }
