"""What an engine may offer beside its core. It gets an ability by inheriting from that ability's class."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build, Recipe
from rockslab.build.releases import Version
from rockslab.engines.engine import Engine, Work
from rockslab.engines.raw import Command, RawStep, Timeline
from rockslab.findings import Finding
from rockslab.model import Model
from rockslab.request.settings import Settings

if TYPE_CHECKING:
    from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, LogSummary

# Refusing what would give a wrong number, or none.


class VetsBuilds(ABC):
    @abstractmethod
    def vet(self, build: Build) -> None:
        """Refuse a finished build that would give wrong numbers."""


class VetsWork(ABC):
    @abstractmethod
    def refuse_to_run(self, work: Work) -> None:
        """Refuse a work whose commands are right, and may be printed, but cannot give a result by themselves."""


class SkipsSteps(ABC):
    @abstractmethod
    def why_unable(self, flags: dict[str, str], pin: Pin, build: Build) -> Finding | None:
        """Why this build cannot run a step, which is then skipped."""


# Shaping the work.


class Scales(ABC):
    @abstractmethod
    def rescale(self, steps: list[dict[str, str]], scale: float) -> list[dict[str, str]]:
        """For each step of one database: the other flags that must change when the keys are multiplied by `scale`."""


class SetsFlags(ABC):
    @abstractmethod
    def overrides(self, settings: Settings) -> dict[str, str]:
        """Normalised flags for every step, from the engine's own variables or from flags meant for another engine."""


class SharesLoads(ABC):
    immutable_files: tuple[str, ...]
    """The suffixes of a database's files that never change once they are written."""

    @abstractmethod
    def flags_that_shape_data(self, flags: dict[str, str]) -> dict[str, str] | None:
        """Loads that agree in these leave the same database. None for a load that cannot be shared."""


class Drains(ABC):
    """It waits for compaction after each step of `Work.drained`, and measures that wait."""

    @abstractmethod
    def writes(self, flags: dict[str, str], settings: Settings) -> bool:
        """Whether a step leaves work for compaction."""


class Settles(Drains):
    @abstractmethod
    def settling(self, work: Work, loaded: dict[str, str], following: dict[str, str]) -> dict[str, str] | None:
        """The flags of a step that waits for compaction, from those of the loads and of the step after them.

        None if that step is to read the tree as the load left it.
        """

    def overwriting(self, settling: dict[str, str], share: float) -> dict[str, str] | None:
        """The flags of a step that overwrites this share of the keys before the database settles, if it can."""
        return None


class Footprint(NamedTuple):
    """The data and the memory of one step."""

    data_bytes: int
    """The keys and values of the database, before compression."""
    read_bytes: int
    """What the keys that it looks up take on the drive. It is 0 for a step without lookups."""
    process_bytes: int
    """The most that the program holds, without the page cache."""
    cache_bytes: int
    threads: int
    is_direct: bool = False
    """Its reads bypass the page cache."""
    is_skewed: bool = False
    """A few keys get most of the lookups."""


class CachesData(ABC):
    """`memory_share` applies to it."""

    @abstractmethod
    def footprint(self, work: Work, step: str) -> Footprint: ...

    def direct_reads(self, work: Work, step: str, cache_bytes: int, pins: Iterable[Pin]) -> dict[str, str] | None:
        """The flags with which a step bypasses the page cache, and has a block cache of this size.

        None if one of the builds cannot, or if the user chose how it reads. A cache that the user chose stays.
        """
        return None

    def buffered_reads(self, work: Work, step: str) -> dict[str, str] | None:
        """The flags with which a direct step uses the page cache. None if the user chose direct reads."""
        return None


class SearchesForRates(ABC):
    """A step may try one rate after another, each for its `duration`."""

    @abstractmethod
    def has_search(self, work: Work) -> bool: ...

    @abstractmethod
    def usual_seconds(self, flags: dict[str, str]) -> float:
        """Of a step that is no load, with its search if it has one."""

    @abstractmethod
    def without_search(self, flags: dict[str, str]) -> dict[str, str]:
        """For a trial of `threads=best`, which needs only the unpaced rate."""


def clock_seconds(engine: Engine, steps: Iterable[dict[str, str]]) -> float:
    """The time of those steps that end by the clock, which is the same on every host."""
    seconds = 0.0
    for flags in steps:
        duration = "" if engine.is_load(flags) else flags.get(engine.duration_flag or "", "")
        if duration.isdigit():
            seconds += engine.usual_seconds(flags) if isinstance(engine, SearchesForRates) else int(duration)
    return seconds


class Replays(ABC):
    @abstractmethod
    def inputs(self, settings: Settings) -> list[Recipe]:
        """Files of the user's that each host needs. `Placement.inputs` says where they are."""

    @abstractmethod
    def own_database(self, settings: Settings) -> str:
        """The directory on the hosts of a user's database, a copy of which takes the place of the load."""


def inputs_of(engine: Engine, settings: Settings) -> list[Recipe]:
    return engine.inputs(settings) if isinstance(engine, Replays) else []


def own_database_of(engine: Engine, settings: Settings) -> str:
    return engine.own_database(settings) if isinstance(engine, Replays) else ""


class Target(Model):
    """A volume or a raw drive that is itself measured."""

    scenario: str
    name: str
    path: str = ""
    """The volume's folder. A raw drive has none."""
    drive: dict[str, Any] | None = None
    """A raw drive, as the guard saw it."""
    refusal: str = ""
    """Why the guard does not let it be written to."""
    room_bytes: int = 0
    dedicated: bool = False
    """It holds nothing of anyone else's, so it may be filled."""
    in_memory: bool = False
    thresholds: dict[str, dict[str, float]] = {}
    """By step, then by metric."""


class TargetedWork(Work):
    """Only the plan makes one, so no scenario file can aim at a drive."""

    target: Target


class MeasuresStorage(ABC):
    """The engine runs once for each target, and is its own baseline."""

    @abstractmethod
    def with_thresholds(self, targets: list[Target], given: object, steps: list[str]) -> list[Target]:
        """Each target with its part of the `thresholds` variable."""


# Following and explaining a step.


class Progress(NamedTuple):
    fraction: float | None = None
    ops_per_sec: float | None = None


class ShowsProgress(ABC):
    @abstractmethod
    def progress(self, command: Command, seconds: float, stdout: str, stderr: str) -> Progress:
        """From the last few kilobytes of a running command's output."""


class Demand(Model):
    """What a step asks of its host. The diagnosis needs these facts, and only the engine can read its flags."""

    threads: int
    """The number of measured threads."""
    writes: bool = False
    """The measured threads write."""
    has_background_work: bool = False
    """Other threads are busy too: flushes, compactions, a writer or a scanner."""
    syncs: bool = False
    rate_limit: str = ""
    """The setting that paces the measured threads, as `name=value`."""
    asked_ops_per_sec: float | None = None
    """The rate that `rate_limit` allows, where the engine knows it."""
    remedies: dict[str, dict[str, dict[str, str] | str]] = {}
    """The variables that remove a limiter, by its name or by `write-stall: CAUSE`.

    A mapping, and a text that starts with a semicolon, are added to the value that the variable has.
    """

    def of_instances(self, count: int) -> "Demand":
        asked = self.asked_ops_per_sec and self.asked_ops_per_sec * count
        return self.but(threads=self.threads * count, asked_ops_per_sec=asked)


class Diagnosable(ABC):
    """Without this ability, the limiter of a measurement is unknown."""

    @abstractmethod
    def demand(self, flags: dict[str, str], benchmark: str = "") -> Demand | None:
        """What a benchmark of a step asks of its host, by default the last."""


def demand_of(engine: Engine, flags: dict[str, str], benchmark: str = "") -> Demand | None:
    return engine.demand(flags, benchmark) if isinstance(engine, Diagnosable) else None


class HasOwnClock(ABC):
    @abstractmethod
    def throughput_over_time(self, raw: RawStep, timeline: Timeline) -> tuple[float, Timeline]:
        """For the page: the second of the step at which a reading's timeline begins, and the finest such timeline."""

    @abstractmethod
    def stalls_over_time(self, raw: RawStep) -> dict[str, Timeline]:
        """The seconds `stopped` and `slowed` so far, on that clock, where the LOG leaves some of them out."""


class RecordsOptions(ABC):
    @abstractmethod
    def release_named(self, settings: Settings) -> str:
        """The release that wrote the user's options, if they say so."""

    @abstractmethod
    def options_in_force(self, raw_folder: Path, flags: dict[str, str], build: Build) -> dict[str, str]:
        """The options that a step really ran with. Equal flags do not make them equal."""

    @abstractmethod
    def only_sets_options(self, flag: str) -> bool:
        """Whether `options_in_force` shows all that this flag does."""


# Reading what people paste.


class Parses(ABC):
    signs: tuple[str, ...]
    """Output that `parse` can read holds one of these, in any case."""

    @abstractmethod
    def parse(self, path: Path) -> Iterable[dict[str, Any]]:
        """For `rockslab parse`: one object for each result, and none if the file is another program's."""


class Imports(ABC):
    @abstractmethod
    def recognises(self, version: str | None, names: list[str], steps: list[dict[str, str]]) -> bool:
        """For `rockslab import`: whether a paste is this engine's and not the default one's.

        `version` is from the output's header, if it has one. `names` are those of the file and of its programs.
        """


class Setting(NamedTuple):
    """A value in a scenario that the lab writes."""

    value: str | float
    remark: str = ""
    is_guess: bool = False
    """The remark then says what was guessed, or why."""


class Copy(NamedTuple):
    shared: dict[str, Setting]
    preparation: dict[str, dict[str, Setting]]
    """The flags of each untimed step."""
    workload: dict[str, Setting]
    quick: dict[str, int]
    """The bounds of the size `quick`."""


class Copies(ABC):
    oldest_release: str

    @abstractmethod
    def copy_of(self, log: "LogSummary", family: "ColumnFamily", version: Version) -> Copy:
        """For `rockslab import`: flags that repeat what the LOG shows, on the release of this version."""
