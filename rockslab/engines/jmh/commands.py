"""From a work's steps to JMH commands, one for each data set, and what running them takes."""

from collections.abc import Iterator

from rockslab.build.pin import Pin
from rockslab.build.recipe import Build
from rockslab.engines.engine import Needs, Placement, Work
from rockslab.engines.jmh.matrix import DataSet, Matrix
from rockslab.engines.jmh.published import published_rows
from rockslab.engines.raw import Command
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Skipped
from rockslab.templates import render_command

RESULT = "jmh.json"
_MIB = 1 << 20
_FORK_START_SECONDS = 2
_LOAD_BYTES_PER_SEC = 200e6
# Values are one repeated byte, which Snappy shrinks 21 times. A compaction holds a family twice.
_COMPRESSION = 15
_OWN_SUITE = Deviation.of("benchmark code", "RocksDB's java/jmh", "drivers/jmh", Because.OWN_JMH_SUITE(), "minor")


def _matrices(work: Work) -> dict[str, Matrix]:
    """`keyCount` is a list, so it is no `keys_flag`, and `keys` is applied here."""
    keys = {"keyCount": work.settings.keys} if work.settings.keys else {}
    return {name: Matrix.read(step.flags | keys, f"step {name}") for name, step in work.steps.items()}


def _batch_bytes(matrix: Matrix, data: DataSet) -> int:
    return matrix.threads * max(matrix.batches(data), default=1) * (data.keySize + data.valueSize + 64)


def _heap_bytes(matrix: Matrix, data: DataSet) -> int:
    """The JVM allows as much again for direct buffers."""
    return 256 * _MIB + 3 * _batch_bytes(matrix, data)


def needs(work: Work) -> Needs:
    memory = space = 0
    seconds = 0.0
    for matrix in _matrices(work).values():
        for data in matrix.data_sets():
            if forks := len(matrix.benchmarks(data)) * matrix.forks:
                native = 512 * _MIB + data.families * data.blockCacheSize + 2 * _batch_bytes(matrix, data)
                memory = max(memory, _heap_bytes(matrix, data) + native)
                value_bytes = data.valueSize if data.compression == "none" else data.valueSize // _COMPRESSION
                stored = data.keyCount * (2 * data.keySize + value_bytes + 32)
                space = max(space, (data.families + 1) * stored + 64 * _MIB)
                seconds += data.families * data.keyCount * data.valueSize / _LOAD_BYTES_PER_SEC
                seconds += forks * (_FORK_START_SECONDS + matrix.warmup + matrix.duration)
    return Needs(memory, {"data": space}, seconds)


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    published_rows(work.scenario, is_stored=False)  # A bad row must not wait for the report to be refused.
    commands: list[Command] = []
    deviations = [_OWN_SUITE] if work.scenario.source else []
    if work.settings.keys:
        deviations.append(Deviation.of("keys", "the matrix", str(work.settings.keys), Because.YOU_SET_IT()))
    for name, matrix in _matrices(work).items():
        absent = _absent(matrix, placement.build)
        for data in matrix.data_sets():
            if any(method not in absent for method, _ in matrix.benchmarks(data)):
                commands.append(_command(work, name, matrix, data, placement))
        deviations += _left_out(matrix, absent, placement)
    return commands, deviations


def _absent(matrix: Matrix, build: Build) -> list[str]:
    present = build.facts["methods"].split() if build.built else matrix.methods
    return [method for method in matrix.methods if method not in present]


def why_unable(flags: dict[str, str], pin: Pin, build: Build) -> Finding | None:
    matrix = Matrix.read({name: value for name, value in flags.items() if name == "methods"}, "flags")
    absent = _absent(matrix, build)
    if len(absent) < len(matrix.methods):
        return None
    return Skipped.METHODS_ABSENT(release=pin.label, methods=" or ".join(absent))


def _left_out(matrix: Matrix, absent: list[str], placement: Placement) -> Iterator[Deviation]:
    for method in absent:
        yield Deviation.of(method, "timed", "absent", Because.NO_SUCH_CALL(release=placement.pin.label), "none")
    if matrix.times_batches and max(matrix.multiGetSize) >= min(matrix.keyCount):
        yield Deviation.of("batches not smaller than keyCount", "timed", "left out", Because.EMPTY_METHOD(), "none")


def _command(work: Work, name: str, matrix: Matrix, data: DataSet, placement: Placement) -> Command:
    build, step, absent = placement.build, work.steps[name], _absent(matrix, placement.build)
    benchmarks = matrix.benchmarks(data)
    methods = list(dict.fromkeys(method for method, _ in benchmarks if method not in absent))
    batches = ",".join(map(str, matrix.batches(data)))
    params = data.params() | ({"multiGetSize": batches} if batches else {})
    varying = [value for field, value in data.params().items() if len(getattr(matrix, field)) > 1]
    return Command(
        step="-".join([name, *varying]),
        argv=render_command(
            "jmh.j2",
            java=build.program("java") if build.built else "java",
            lib=f"{build.prefix}/lib",
            folder=placement.folders["data"],
            result=RESULT,
            heap_mib=_heap_bytes(matrix, data) // _MIB,
            run=matrix,
            params=params,
            methods=methods,
        ),
        flags=step.flags | params | {"methods": ",".join(methods)},
        timed=step.timed,
        time_limit_seconds=step.time_limit,
        expect={
            "benchmarks": benchmarks,
            "absent": absent,
            "forks": matrix.forks,
            "iterations": matrix.iterations,
            "version": build.facts.get("version", ""),
            "release": placement.pin.release,
        },
        note=step.note,
    )
