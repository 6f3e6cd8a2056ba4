"""A command, the files that running it left, and what an engine reads from them."""

import json
import re
import shlex
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, Literal

from rockslab.findings import Finding, of_kind
from rockslab.findings.clauses import Clause, longer_duration
from rockslab.findings.deviations import Deviation
from rockslab.model import Model

StepStatus = Literal["finished", "failed", "time-limit", "hung", "stopped", "lost"]
Timeline = tuple[tuple[float, float], ...]
"""Pairs of seconds and a value."""

CLOCK_START = "clock_start_seconds"
"""The key in `Reading.details` of the second of the step at which its timelines begin, if that is not 0."""
WHOLE_STEP = "whole_step_ops_per_sec"
"""The timeline of a step that goes on after its measurement."""
DEBT = "debt_bytes"
"""The timeline of the bytes that wait for compaction. It has the clock of `WHOLE_STEP`."""
DRAIN = "drain"
"""The name of the inspection that waits for compaction."""
DATA_IS = "data_is"
"""The key in `Command.expect` that says where the plan means the data to be: `in-memory`, `mixed` or `on-disk`."""
ORIGINAL = "original"
"""The key in `Command.expect` of the figures of the column family that the step copies."""
LENGTH_SET_BY = "length_set_by"
"""The key in `Command.expect` that names what sets a step's length, where `duration` does not."""
_HOW_TO_LENGTHEN = {"keys": Clause.MORE_KEYS, "trace": Clause.LONGER_TRACE, "baseline": Clause.LONGER_THAN_BASELINE}


class Inspection(Model):
    """An untimed command that looks at what a step left."""

    argv: tuple[str, ...]
    keep: dict[str, tuple[str, str]] = {}
    until_idle: bool = False
    """As in `Command`. It then has the step's prefix, CPUs and memory, because its time counts."""


class Instance(Model):
    """The fields of a `Command` that each of its instances has for itself."""

    argv: tuple[str, ...]
    flags: dict[str, str]
    files: dict[str, str]
    keep: dict[str, tuple[str, str]]
    inspections: dict[str, Inspection]


class Command(Model):
    """It runs in its own raw folder, so whatever it writes to a relative path is collected."""

    step: str
    """Unique within a work."""
    argv: tuple[str, ...]
    flags: dict[str, str] = {}
    point: dict[str, str] = {}
    """The values of a sweep that this step got. A load keeps its own `threads`."""
    timed: bool = True
    env: dict[str, str] = {}
    prefix: tuple[str, ...] = ()
    """The host's `command_prefix`, which goes in front of `argv`."""
    files: dict[str, str] = {}
    """Written into the raw folder first."""
    keep: dict[str, tuple[str, str]] = {}
    """Copied into the raw folder afterwards: a name, and the folder and pattern that it comes from."""
    inspections: dict[str, Inspection] = {}
    conditions: dict[str, Any] = {}
    """Modules of rockslab/host/conditions/, with their arguments."""
    until_idle: bool = False
    """The runner keeps the program from ending until its background work is done: rockslab/host/runner/idle.py."""
    time_limit_seconds: int | None = None
    expect: dict[str, Any] = {}
    """Whatever the engine's checks need to know."""
    published: dict[str, float] = {}
    note: str = ""
    findings: tuple[Finding, ...] = ()
    """The warnings that are known before it runs. Its measurements get them too."""
    instances: dict[str, Instance] = {}
    """By the name of their subfolders. They run at once, in place of the command itself, which equals the first."""

    @property
    def processes(self) -> int:
        return len(self.instances) or 1

    def meaning(self, name: str, value: str) -> "Command":
        """With a setting that is no flag, and that tells its work from other work."""
        meant, asked = self.expect.get("meant", {}) | {name: value}, [*self.expect.get("asked", ()), name]
        return self.but(expect=self.expect | {"meant": meant, "asked": asked})

    def step_among(self, names: Iterable[str]) -> str:
        """The scenario's step that it comes from. An engine may make several commands of one, with longer names."""
        return max((name for name in names if name in self.step), key=len, default="")

    def how_to_lengthen(self, factor: float) -> Finding:
        """The advice for a step that was too short by this factor."""
        advice = _HOW_TO_LENGTHEN.get(self.expect.get(LENGTH_SET_BY, ""))
        return advice() if advice else longer_duration(factor)

    @property
    def whole_argv(self) -> tuple[str, ...]:
        """With its environment and the host's prefix, as a user would type it."""
        assignments = [f"{name}={value}" for name, value in self.env.items()]
        return (*(["env", *assignments] if assignments else []), *self.prefix, *self.argv)

    @property
    def shell_line(self) -> str:
        return shlex.join(self.whole_argv)


class Saturation(Model):
    """A part of a step in which the program did all that it could."""

    window: tuple[float, float]
    ops_per_sec: float
    waited_for_compaction: bool
    """It held its own writes back, before RocksDB had to stall them."""


class Reading(Model):
    benchmark: str
    parameters: dict[str, str] = {}
    """What tells the readings of one step apart."""
    metrics: dict[str, float] = {}
    """Each name carries its unit."""
    published: dict[str, float] = {}
    """The command's published figures are used if this is empty."""
    findings: tuple[Finding, ...] = ()
    """Problems and warnings. Any problem makes the measurement invalid."""
    host_fault: bool = False
    """The host caused a problem, so the step may be valid when `resume` runs it again."""
    deviations: tuple[Deviation, ...] = ()
    """The deviations that were found only when the step ran."""
    timelines: dict[str, Timeline] = {}
    tick_seconds: float = 0.0
    """The time between a thread's progress lines. A timeline that is finer than that is interpolated."""
    details: dict[str, Any] = {}
    lookups_per_sec: float = 0.0
    """Requests for a key that the database holds. They show where its data was."""
    window: tuple[float, float] | None = None
    """The seconds of the step in which this was measured, for CPU and disk figures. None means the whole step."""
    saturation: Saturation | None = None
    """Where the figure comes from a search for a rate, this part of the search shows the limiter."""

    @property
    def problems(self) -> tuple[Finding, ...]:
        return of_kind("problem", self.findings)

    @property
    def warnings(self) -> tuple[Finding, ...]:
        return of_kind("warning", self.findings)

    def with_findings(self, findings: Iterable[Finding]) -> "Reading":
        return self.but(findings=(*self.findings, *findings))


class RawStep:
    def __init__(self, command: Command, folder: Path) -> None:
        self.command = command
        self.folder = folder
        self.outcome: dict[str, Any] = json.loads((folder / "outcome.json").read_text(encoding="utf-8"))
        self.status: StepStatus = self.outcome["status"]

    def lines(self, name: str) -> Iterator[str]:
        """Yields nothing if the step did not leave the file."""
        if (self.folder / name).is_file():
            with (self.folder / name).open(encoding="utf-8", errors="replace") as file:
                yield from file

    def lines_with(self, name: str, signs: tuple[str, ...]) -> Iterator[str]:
        """The lines that contain any of the signs. In a LOG this is much faster than testing each line."""
        if not (self.folder / name).is_file():
            return
        with (self.folder / name).open(encoding="utf-8", errors="replace") as file:
            while block := file.read(1 << 20) + file.readline():
                present = [re.escape(sign) for sign in signs if sign in block]
                places = (match.start() for sign in present for match in re.finditer(sign, block))
                for start in sorted({block.rfind("\n", 0, place) + 1 for place in places}):
                    yield block[start : block.find("\n", start) + 1 or None]

    @cached_property
    def instances(self) -> list["RawStep"]:
        """Each as a step of its own. Without instances, and if none was started, it is the step itself."""
        instances: list[RawStep] = []
        for index, (name, own) in enumerate(self.command.instances.items()):
            if not (self.folder / name / "outcome.json").is_file():
                return [self]
            instances.append(_RawInstance(self.command.but(**dict(own), instances={}), self.folder / name, self, index))
        return instances or [self]

    @property
    def telling_instance(self) -> "RawStep":
        """The instance that failed first, or else the first."""
        failed = [instance for instance in self.instances if instance.status == "failed"]
        return min(failed, key=lambda instance: instance.outcome.get("seconds", 0)) if failed else self.instances[0]

    @cached_property
    def drain(self) -> "RawStep | None":
        """The wait for compaction that followed the step."""
        folder = self.folder / DRAIN
        return RawStep(self.command, folder) if (folder / "outcome.json").is_file() else None

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        """See rockslab/host/runner/sampler.py."""
        lines = (line for line in self.lines("samples.jsonl") if line.endswith("}\n") and line[0] == "{")
        samples: list[dict[str, Any]] = []
        # Objects of one JSON document share the strings of their keys, which saves over half of the memory.
        while batch := list(islice(lines, 1000)):
            samples += json.loads(f"[{','.join(batch)}]")
        if self.data_is_elsewhere:
            for sample in samples:
                free_bytes = sample["disks"]["data"]["free_bytes"]
                sample["disks"]["data"] = {"free_bytes": free_bytes, "uncounted": "a plug-in keeps the data elsewhere"}
        return samples

    @property
    def device_written_bytes(self) -> int | None:
        """Over the whole step and its drain, since those belong to its writes. None where there is no block device."""
        disks = [sample["disks"]["data"] for sample in (*self.samples, *(self.drain.samples if self.drain else ()))]
        counts = [disk["written_bytes"] for disk in disks if "written_bytes" in disk]
        return counts[-1] - counts[0] if len(counts) > 1 else None

    @property
    def data_is_elsewhere(self) -> bool:
        """A plug-in has left the step's directory empty, so the lab sees none of the database's files."""
        return bool(self.command.expect.get("has_plug_in")) and self.outcome.get("stored", {}).get("data") == {}

    def seconds_at(self, stream: str, offset: int) -> float | None:
        """The time of the first sample at which `stdout` or `stderr` had reached this size."""
        index = bisect_left(self.samples, offset, key=lambda sample: sample[stream + "_bytes"])
        return float(self.samples[index]["seconds"]) if index < len(self.samples) else None


class _RawInstance(RawStep):
    """Its samples are those of the whole step, with the sizes of its own output."""

    def __init__(self, command: Command, folder: Path, whole: RawStep, index: int) -> None:
        super().__init__(command, folder)
        self._whole, self._index = whole, index

    @cached_property
    def drain(self) -> RawStep | None:
        if not self._whole.drain or not (self.folder / DRAIN / "outcome.json").is_file():
            return None
        return _RawInstance(self.command, self.folder / DRAIN, self._whole.drain, self._index)

    @cached_property
    def samples(self) -> list[dict[str, Any]]:
        whole = self._whole.samples
        return [sample | sample["instances"][self._index] if "instances" in sample else sample for sample in whole]


COUNTERS = ("reads", "read_bytes", "writes", "written_bytes")


def why_uncounted(samples: Sequence[Mapping[str, Any]], role: str) -> str:
    """Why the samples' counters of a device cannot be trusted. Empty if they can, and if there is no device."""
    disks = [sample["disks"].get(role, {}) for sample in samples]
    if reason := next((disk["uncounted"] for disk in disks if "uncounted" in disk), ""):
        return str(reason)
    counts = [[disk[name] for name in COUNTERS] for disk in disks if "reads" in disk]
    # They count from boot, and mounting the filesystem has read the device.
    if counts and not any(counts[-1]):
        return "this kernel keeps no count for it"
    if any(new < old for before, after in pairwise(counts) for old, new in zip(before, after, strict=True)):
        return "its counters were reset during the step"
    return ""
