"""The core of an engine, and the values that pass between it and the lab. abilities.py has the optional parts."""

import re
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from pydantic import Field

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.findings import Finding
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.request.model import Scenario, Step
from rockslab.request.settings import Settings
from rockslab.request.variables import COMPILING, DURATION, KEYS, ROCKSDB, THREADS, Feature, Variables

DataUse = Literal["replaces", "changes", "reads"]
"""What a step does with the data of the steps before it. One that `replaces` the data needs none of them."""


class OwnDatabase(Model):
    """What a host has told of `Replays.own_database`."""

    size_bytes: int = 0
    options: str = ""
    """The text of its newest OPTIONS file."""


class FleetMemory(Model):
    """What all hosts of a run have in common, so that each step gets the same memory on all of them."""

    least_bytes: int = 0
    """The memory of the smallest host."""
    has_huge_pages: bool = False
    """A host uses transparent huge pages for everything, which makes each thread take more memory."""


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
    findings: tuple[Finding, ...] = ()
    """What the user should know about how the settings were read."""
    chosen_flags: tuple[str, ...] = ()
    """Those that the user chose, directly or through a variant. A variant chooses all flags of its axis."""
    drained: tuple[str, ...] = ()
    """The timed steps after which the lab waits for compaction."""
    fleet_memory: FleetMemory = FleetMemory()
    own_database: OwnDatabase = Field(default=OwnDatabase(), exclude=True)
    """On the host that a plan is made for."""

    @property
    def memory_share(self) -> str:
        """A percentage, `all`, or empty where the lab leaves memory alone."""
        share = "".join(self.settings.memory_share) or self.scenario.memory_share
        return "" if share == "no" else share

    @property
    def instances(self) -> int:
        return int("".join(self.settings.instances) or 1)

    @property
    def is_as_published(self) -> bool:
        """A published procedure runs at its published size, so the lab adds nothing that changes its work."""
        return bool(self.scenario.source) and self.settings.size == "published" and self.scale == 1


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
    """The path on the host of each of `Replays.inputs`."""


class RatePatterns(NamedTuple):
    """How rockslab/host/runner/rates.py finds a step's rate without knowing its engine."""

    result: str
    """Matches the start of each result line in stdout, with a group `rate`, a group `time`, or both.

    With a group `latency`, `precision` goes by that instead of the rate.
    """
    results: int = 1
    """The number of measurements that the step gives."""
    per_time: float = 1e6
    """Where a line has no rate, the rate is this number divided by `time`."""
    progress: str = ""
    """Matches the start of a progress line in stderr, with the group `seconds`.

    It also has either `thread` and that thread's `operations` so far, or the `rate` of all threads since the last line.
    """
    progress_flag: str = ""
    """The flag that sets the seconds between progress lines, if there is one."""
    pays_for_drain: bool = False
    """The rate is one of writes, so the wait for compaction after the step counts as part of its time."""


class Engine(ABC):
    # The flags that `size`, `keys`, `duration` and `threads` set. An engine without one reads `Work.settings` itself.
    keys_flag: str | None = None
    duration_flag: str | None = None
    threads_flag: str | None = None
    unswept_flags = re.compile("")
    """The flags whose commas go to the program as they are. In any other flag, several values mean a run for each."""
    pacing_flags: tuple[str, ...] = ()
    """The flags that limit a step's rate. From the user, they leave untimed steps alone."""
    variables: type[Variables] = Variables
    """The model that declares the engine's own variables. `Settings.of` gives their values."""
    reads_extra: bool = False
    """It reads and checks a scenario's `extra`."""
    measures_rocksdb: bool = True
    wants_baseline: bool = True
    """Its figures depend on the disk, so the lab measures the disk beside them."""
    compares_builds: bool = False
    """Its view compares builds itself."""

    @abstractmethod
    def recipe(self, pin: Pin, settings: Settings) -> Recipe:
        """Pins whose recipes have one title share a build. It raises `Unsupported` to skip all steps of a pin."""

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        """What steps with these flags have for the variables to apply to."""
        measures = not all(map(self.is_load, steps))
        has = {
            KEYS: self.keys_flag,
            THREADS: self.threads_flag and measures,
            DURATION: self.duration_flag and measures,
            ROCKSDB: self.measures_rocksdb,
            COMPILING: True,
        }
        return {feature for feature, has_it in has.items() if has_it}

    def normalise(self, flags: dict[str, str]) -> dict[str, str]:
        """Values as the program takes them, from values as people type them."""
        return flags

    def is_load(self, flags: dict[str, str]) -> bool:
        """A load ends with its keys, so `duration` and `threads` leave it alone."""
        return self.duration_flag not in flags

    def data_use(self, flags: dict[str, str]) -> DataUse:
        """It decides which later steps are lost with a step that fails or is skipped."""
        return "changes"

    @abstractmethod
    def needs(self, work: Work) -> Needs:
        """The memory, space and time that the work takes."""

    @abstractmethod
    def commands(self, work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
        """Pure. It is first called with a build that is not `built`, to refuse bad input before anything changes."""

    def rate_patterns(self, flags: dict[str, str]) -> RatePatterns | None:
        """For `precision`, `threads=best` and `duration=auto`. None if the runner cannot read this step's rate."""
        return None

    @abstractmethod
    def measure(self, raw: RawStep, earlier: list[RawStep]) -> list[Reading]:
        """Read a step that has ended, however it ended. The lab itself reports a crash, a hang or a stop."""
