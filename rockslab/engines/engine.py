"""What the lab asks of an engine, and the values that pass between them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from pydantic import Field

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.demand import Demand
from rockslab.engines.rates import RatePatterns
from rockslab.engines.raw import Command, RawStep, Reading, Timeline
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.request.model import Scenario, Step
from rockslab.request.settings import Settings
from rockslab.request.variables import COMPILING, DURATION, KEYS, QUALIFYING, ROCKSDB, THREADS, Feature, Variables

if TYPE_CHECKING:
    from rockslab.engines.target import Target

DataUse = Literal["replaces", "changes", "reads"]
"""What a step does with the data of the steps before it. One that `replaces` the data needs none of them."""


class Work(Model):
    """One engine's steps of a scenario, with size, variant, sweep and variables resolved. A run stores these."""

    scenario: Scenario
    engine: str
    settings: Settings
    steps: dict[str, Step]
    scale: float = 1.0
    """Keys, as a share of those in the scenario."""
    repeats: int = 1
    deviations: tuple[Deviation, ...] = ()
    point: dict[str, str] = {}
    """Its place in a sweep: the swept flags' values, and the variants that were chosen."""
    step_points: dict[str, dict[str, str]] = {}
    """By step: the part of the point that affects it."""
    shares_load: bool = False
    hosts: tuple[str, ...] = ()
    """Those that do it, where hosts have settings of their own. Empty means all."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the settings were read."""
    own_database_bytes: int = Field(default=0, exclude=True)
    """The size of `Engine.own_database` on the host that a plan is made for."""


class Needs(NamedTuple):
    memory_bytes: int
    """For the process. The plan adds whatever lies on a tmpfs."""
    space_bytes: dict[str, int]
    """By role: `data`, `wal`."""
    seconds: float
    """A rough guess."""


class Placement(NamedTuple):
    """Where, and with what, a work's commands run."""

    pin: Pin
    build: Build
    folders: dict[str, str]
    """Empty folders by role, which last from the first command to the last."""
    kinds: dict[str, str]
    """The kind of storage that each folder is really on."""
    memory_bytes: int
    seed: int
    """The same on every host and for every pin, and another for each repeat."""
    inputs: tuple[str, ...] = ()
    """The path on the host of each of `Engine.inputs`."""

    def assertions_deviation(self) -> list[Deviation]:
        """Until its build can be asked, a distribution's RocksDB is taken to have them on."""
        if not (self.build.facts["assertions"] == "on" if self.build.built else self.pin.kind == "system"):
            return []
        reason = "this RocksDB checks assertions, which makes it slower"
        return [Deviation(what="build", published="release", ours="built with assertions", reason=reason)]


Site = Placement
"""Its name in release 0.1.0."""


class Progress(NamedTuple):
    fraction: float | None = None
    ops_per_sec: float | None = None


class Engine(ABC):
    # The flags that `size`, `keys`, `duration` and `threads` set. An engine without one reads `Work.settings` itself.
    keys_flag: str | None = None
    duration_flag: str | None = None
    threads_flag: str | None = None
    variables: type[Variables] = Variables
    """The model that declares the engine's own variables. `Settings.of` gives their values."""
    reads_extra: bool = False
    """It reads and checks a scenario's `extra`."""
    measures_rocksdb: bool = True
    measures_storage: bool = False
    """It runs once for each volume or drive, and is its own baseline."""
    wants_baseline: bool = True
    """Its figures depend on the disk, so the lab measures the disk beside them."""
    compares_builds: bool = False
    """Its view compares builds itself."""
    immutable_files: tuple[str, ...] = ()
    """The suffixes of a database's files that never change once they are written."""
    signs: tuple[str, ...] = ()
    """Output that `parse` can read holds one of these, in any case."""

    @abstractmethod
    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        """Pins whose recipes have one title share a build, and are run once."""

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        """What steps with these flags have for the variables to apply to."""
        measures = not all(map(self.is_load, steps))
        has = {
            KEYS: self.keys_flag,
            THREADS: self.threads_flag and measures,
            DURATION: self.duration_flag and measures,
            ROCKSDB: self.measures_rocksdb,
            COMPILING: not self.measures_storage,
            QUALIFYING: self.measures_storage,
        }
        return {feature for feature, has_it in has.items() if has_it}

    def inputs(self, settings: Settings) -> list[Recipe]:
        """Files of the user's that each host needs. `Placement.inputs` says where they are."""
        return []

    def own_database(self, settings: Settings) -> str:
        """The directory on the hosts of a user's database, a copy of which takes the place of the load."""
        return ""

    def settling(self, keys: int, overwrite: float) -> dict[str, str] | None:
        """The flags of a step that overwrites this share of the keys, flushes, and waits for compaction."""
        return None

    def vet(self, build: Build) -> None:
        """Refuse a finished build that would give wrong numbers."""
        return

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        """Values as the program takes them, from values as people type them."""
        return flags

    def overrides(self, settings: Settings) -> dict[str, str]:
        """Normalised flags for every step, from the engine's own variables or from flags meant for another engine."""
        return {}

    def sweeps(self, flag: str) -> bool:
        """Whether several values of this flag mean a run for each. Otherwise the program gets them as they are."""
        return flag == self.threads_flag

    def flags_that_shape_data(self, flags: dict[str, str]) -> dict[str, str] | None:
        """Loads that agree in these leave the same database. None for an engine whose loads cannot be shared."""
        return None

    def rescale(self, flags: dict[str, str], scale: float) -> dict[str, str]:
        """The other flags of a step that must change when the keys are multiplied by `scale`."""
        return {}

    def is_load(self, flags: dict[str, str]) -> bool:
        """A load ends with its keys, so `duration` and `threads` leave it alone."""
        return self.duration_flag not in flags

    def data_use(self, flags: dict[str, str]) -> DataUse:
        """It decides which later steps are lost with a step that fails or is skipped."""
        return "changes"

    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand | None:
        """What a benchmark of a step asks of its host, by default the last. Without it, the limiter is unknown."""
        return None

    def measured_threads(self, command: Command) -> int:
        """The number of threads that the sampler follows."""
        demand = self.demand(command.flags) if command.timed else None
        return demand.threads if demand else 0

    def asked_seconds(self, command: Command) -> int:
        """The step's `duration`, or 0 if it has none. The sampler spreads its looks at the threads over it."""
        text = command.flags.get(self.duration_flag or "", "")
        return int(text) if text.isdecimal() else 0

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns | None:
        """For `precision`, `threads=best` and `duration=auto`. None if the runner cannot read this step's rate."""
        return None

    def threads(self, flags: dict[str, str]) -> int:
        """The threads that a step runs with. 0 if the engine has no such flag."""
        if not self.threads_flag:
            return 0
        if (given := flags.get(self.threads_flag, "")).isdigit():
            return int(given)
        demand = self.demand(flags)
        return demand.threads if demand else 1

    def why_unable(self, flags: dict[str, str], pin: Pin, build: Build) -> str | None:
        """Why this build cannot run a step, which is then skipped. `recipe` raises `Unsupported` to skip all steps."""
        return None

    @abstractmethod
    def needs(self, work: Work) -> Needs: ...

    @abstractmethod
    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        """Pure. It is first called with a build that is not `built`, to refuse bad input before anything changes."""

    def with_thresholds(self, targets: list["Target"], given: object, steps: list[str]) -> list["Target"]:
        """For an engine that measures storage: each target with its part of the `thresholds` variable."""
        return targets

    def unwritten_options(self, flags: dict[str, str], build: Build) -> dict[str, str]:
        """Defaults that differ between releases, and that RocksDB's OPTIONS file may leave out."""
        return {}

    def recognises(self, version: str | None, names: list[str], steps: list[dict[str, str]]) -> bool:
        """For `rockslab import`: whether a paste is this engine's and not the default one's.

        `version` is from the output's header, if it has one. `names` are those of the file and of its programs.
        """
        return False

    def refuse_to_run(self, work: Work) -> None:
        """Refuse a work whose commands are right, and may be printed, but cannot give a result by themselves."""
        return

    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        """From the last few kilobytes of a running command's output."""
        return Progress()

    @abstractmethod
    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        """Read a step that has ended, however it ended. The lab itself reports a crash, a hang or a stop."""

    def throughput_over_time(self, raw: RawStep, timeline: Timeline) -> tuple[float, Timeline]:
        """For the page: the second of the step at which a reading's timeline begins, and the finest such timeline."""
        return 0.0, timeline

    def parse(self, path: Path) -> Iterable[dict[str, Any]]:
        """For `rockslab parse`: one object for each result, and none if the file is another program's."""
        return []
