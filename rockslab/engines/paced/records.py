"""The driver's output: JSON records, one a line, gathered into the workloads that they describe."""

import json
import zlib
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel

from rockslab.engines.paced.shares import OF_WRITE_PERCENT, OPERATIONS, mix_text, read_mix

Kind = Literal["service", "response"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_HISTOGRAM_HEADER_BYTES = 8


def _whole(encoded: str) -> str:
    """Its own checksum finds a histogram that was damaged on the way, such as by a mail program."""
    zlib.decompress(b64decode(encoded, validate=True)[_HISTOGRAM_HEADER_BYTES:])
    return encoded


Histogram = Annotated[str, AfterValidator(_whole)]


class Start(BaseModel, frozen=True):
    format_version: Literal[1]
    rocksdb: str
    threads: int
    keys: int
    key_bytes: int
    value_bytes: int
    write_share: float
    duration_s: float
    distribution: str
    verify: bool
    p99_limit_ns: int
    # The first release of the driver did not print the rest.
    mix: Annotated[str, AfterValidator(mix_text)] = ""
    key_format: str = "per-thread"
    options_file: bool = False
    traced: bool = False
    sustained: bool = False
    has_workload: bool = True
    instances: int = 1
    batch_size: int = 1
    multiget_keys: int = 1

    @property
    def operations(self) -> tuple[str, ...]:
        return tuple(read_mix(self.mix)) if self.mix else OF_WRITE_PERCENT


class Preparation(BaseModel, frozen=True):
    """The bulk load, or the compaction after it."""

    elapsed_s: float
    file_bytes: int


class Second(BaseModel, frozen=True):
    """What happened since the record before it."""

    elapsed_s: float
    requests: dict[str, int]
    """By operation."""
    latencies_ns: dict[str, Histogram]
    """By operation and kind, such as `read_service`."""
    lookups: int
    """A multiget has one for each of its keys."""
    read_bytes: int
    written_bytes: int
    scanned_rows: int = 0
    misses: int
    failures: int
    corrupt: int
    user_cpu_s: float
    kernel_cpu_s: float
    process_read_bytes: int
    device_reads: int | None = None
    device_read_bytes: int | None = None
    device_writes: int | None = None
    device_written_bytes: int | None = None
    debt_bytes: int = 0
    level0_files: int = 0
    stalls: int = 0
    flushes: int = 0

    @classmethod
    def of(cls, record: dict[str, Any], start: Start) -> "Second":
        requests = {operation: int(record[f"{operation}s"]) for operation in start.operations}
        names = [f"{operation}_{kind}" for operation in requests for kind in KINDS]
        lookups = sum(count for operation, count in requests.items() if OPERATIONS[operation].reads)
        gathered = {
            "requests": requests,
            "latencies_ns": {name: record[f"{name}_ns"] for name in names},
            "lookups": lookups + (start.multiget_keys - 1) * requests.get("multiget", 0),
        }
        if not start.mix and "read_bytes" not in record:  # The first release had one size of value, and no count.
            sizes = {"read_bytes": requests["read"], "written_bytes": requests["write"]}
            record = record | {name: count * start.value_bytes for name, count in sizes.items()}
        return cls.model_validate(record | gathered)

    @property
    def reads(self) -> int:
        return self.requests.get("read", 0)

    @property
    def writes(self) -> int:
        return self.requests.get("write", 0)

    @property
    def all_requests(self) -> int:
        return sum(self.requests.values())


class Finished(BaseModel, frozen=True):
    reached: bool
    unsent: int
    file_bytes: int
    verdict: str = ""
    """`holds`, or why the rate cannot be held for ever. The first release of the driver gave none."""
    waited: bool = False
    """For compaction."""


class Sustained(BaseModel, frozen=True):
    """The answer of a search. It is 0 if no rate held."""

    ops_per_sec: float
    trial_s: float


class Drained(BaseModel, frozen=True):
    """The wait for compaction after a workload that wrote."""

    elapsed_s: float
    device_written_bytes: int = 0


class WorkloadStart(BaseModel, frozen=True):
    began_s: float
    purpose: str = ""
    """`asked`, or a part of a search: `burst`, `warm-up`, `capacity`, `trial` or `hold`. Empty in the first release."""
    target_ops_per_sec: float
    cache_bytes: int
    filter_bytes: int


@dataclass
class Workload:
    """One stretch at one target rate. `finished` is missing when the driver was ended in the middle of it."""

    begun: WorkloadStart
    seconds: list[Second] = field(default_factory=list)
    finished: Finished | None = None
    drained: Drained | None = None

    @property
    def elapsed_s(self) -> float:
        return self.seconds[-1].elapsed_s if self.seconds else 0.0

    @property
    def window(self) -> tuple[float, float]:
        """In seconds of the step."""
        return self.begun.began_s, self.begun.began_s + self.elapsed_s

    def total(self, name: str) -> float:
        return sum(getattr(second, name) or 0 for second in self.seconds)

    def per_sec(self, name: str) -> float:
        return self.total(name) / self.elapsed_s if self.seconds else 0.0

    @property
    def ops_per_sec(self) -> float:
        return self.per_sec("all_requests")

    @property
    def names_a_device(self) -> bool:
        """A device that shows no I/O at all while the process fetched pages keeps no count."""
        if any(second.device_reads is None for second in self.seconds):
            return False
        return bool(self.total("device_reads") or self.total("device_writes") or not self.total("process_read_bytes"))

    @property
    def requests(self) -> dict[str, int]:
        """By operation of the mix."""
        operations = self.seconds[0].requests if self.seconds else {}
        return {name: sum(second.requests[name] for second in self.seconds) for name in operations}


@dataclass
class Output:
    """One process's records. The workload that was asked for comes first, and those of a search follow."""

    start: Start | None = None
    loaded: Preparation | None = None
    compacted: Preparation | None = None
    workloads: list[Workload] = field(default_factory=list)
    sustained: Sustained | None = None
    faults: list[str] = field(default_factory=list)
    error: str | None = None
    ended: bool = False
    damaged_lines: list[int] = field(default_factory=list)

    def total(self, name: str) -> float:
        return sum(workload.total(name) for workload in self.workloads)

    def last_with(self, purpose: str) -> Workload | None:
        having = [workload for workload in self.workloads if workload.begun.purpose == purpose and workload.finished]
        return having[-1] if having else None

    @property
    def confirmed_hold(self) -> Workload | None:
        return self.last_with("hold") if self.sustained and self.sustained.ops_per_sec else None

    @property
    def main(self) -> Workload | None:
        """The one whose figures are the result. With rate=sustained, that is the hold which confirmed the rate."""
        if not (self.start and self.start.sustained and self.sustained):
            return self.workloads[0] if self.workloads else None
        return self.confirmed_hold or self.last_with("capacity")


def read_output(lines: Iterable[str]) -> Output:
    """Keeps every whole record, whatever stands around it: a killed driver may leave half a line."""
    output = Output()
    for number, line in enumerate(lines, start=1):
        _, brace, rest = line.partition('{"record"')
        if not brace:
            continue
        try:
            _add(output, json.loads(brace + rest))
        except (ValueError, TypeError, LookupError, zlib.error):
            output.damaged_lines.append(number)
    return output


def _add(output: Output, record: dict[str, object]) -> None:
    match record["record"]:
        case "start":
            output.start = Start.model_validate(record)
        case "loaded":
            output.loaded = Preparation.model_validate(record)
        case "compacted":
            output.compacted = Preparation.model_validate(record)
        case "workload":
            output.workloads.append(Workload(WorkloadStart.model_validate(record)))
        case "second" if output.start:
            output.workloads[-1].seconds.append(Second.of(record, output.start))
        case "finished":
            output.workloads[-1].finished = Finished.model_validate(record)
        case "drained":
            output.workloads[-1].drained = Drained.model_validate(record)
        case "sustained":
            output.sustained = Sustained.model_validate(record)
        case "fault":
            output.faults.append(f"key {str(record['key']).rstrip('.')}: {record['message']}")
        case "error":
            output.error = str(record["message"])
        case "end":
            output.ended = True
