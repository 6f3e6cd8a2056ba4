"""From a work's steps to commands of LevelDB's db_bench: how they shrink, and how much of a host they take."""

from math import exp

from rockslab.engines.engine import Needs, Placement, Work
from rockslab.engines.leveldb import program
from rockslab.engines.leveldb.workload import BENCHMARKS, READS, Workload, normalise
from rockslab.engines.raw import Command
from rockslab.engines.rocksdb import scaling
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.templates import render_command

_EMPTY = "It would read or overwrite an empty database. Put a LevelDB load before it, and set use_existing_db=1."


def refuse_missing_load(work: Work) -> None:
    name, first = next(iter(work.steps.items()))
    if not first.flags.get("benchmarks", "fill").startswith("fill"):
        raise LabError(f"{work.scenario.name}: step {name}: {_EMPTY}")


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    commands: list[Command] = []
    deviations = program.deviations(placement.build) + _of_release(work, placement)
    folder = placement.folders["data"]
    keys: float | None = None
    for name, step in work.steps.items():
        load = Workload(normalise(step.flags))
        _refuse_mistakes(name, load)
        keys = _distinct_keys(load, keys)
        if load.benchmark in READS and not keys:
            raise LabError(
                f"step {name}: LevelDB has a fixed seed, so reads after a random load would repeat it and find every "
                "key. Load all the keys that it reads, with fillseq."
            )
        flags = load.flags | {"db": folder}
        commands.append(
            Command(
                step=name,
                argv=render_command("db_bench.j2", program=placement.build.program("db_bench"), flags=flags),
                flags=flags,
                timed=step.timed,
                keep={"LOG": (folder, "LOG")},
                time_limit_seconds=step.time_limit,
                expect={"distinct_keys": keys},
                published=step.published,
                note=step.note,
            )
        )
    return commands, deviations


def _of_release(work: Work, placement: Placement) -> list[Deviation]:
    if not work.scenario.source:
        return []
    version = placement.build.facts.get("version", placement.build.title.partition(" ")[2])
    return [Deviation.of("LevelDB", "an unknown release", version, Because.RELEASE_UNKNOWN(), "minor")]


def _refuse_mistakes(step: str, load: Workload) -> None:
    if not load.benchmark:
        mistake = f"It names no benchmark. Set `benchmarks` to one of {', '.join(BENCHMARKS)}."
    elif load.benchmark.startswith("fill") and load.number("use_existing_db"):
        mistake = "With use_existing_db=1, db_bench skips every fill. Set it to 0 for this step, or use `overwrite`."
    elif not load.benchmark.startswith("fill") and not load.number("use_existing_db"):
        mistake = _EMPTY
    else:
        return
    raise LabError(f"step {step}: {mistake}")


def _distinct_keys(load: Workload, before: float | None) -> float | None:
    """After the step, where that can be told."""
    keys = load.number("num")
    if load.benchmark == "fillrandom":
        return keys * (1 - exp(-load.number("threads")))
    if load.benchmark in ("overwrite", *READS):
        return before if before and before >= keys else None
    return keys


_MIB = 1 << 20
_ENTRY_OVERHEAD_BYTES = 20
_LEVEL0_STOP_FILES = 12
_GUESSED_OPS_PER_SEC = {"fillrandom": 15_000, "overwrite": 15_000}
_GUESSED_OPS_PER_SEC_IN_ORDER = 150_000


def rescale(flags: dict[str, str], scale: float) -> dict[str, str]:
    """LevelDB's levels have fixed sizes."""
    load = Workload(flags)
    shrunk = scaling.shrunk_tree(load.number, scaling.tree_scale(load, scale), ("write_buffer_size",))
    if scale < 1 and load.number("cache_size") > scaling.SMALLEST_CACHE_BYTES:
        shrunk["cache_size"] = scaling.shrunk_cache_bytes(load.number("cache_size"), scale)
    scaled = {name: str(size) for name, size in shrunk.items()}
    # At a ratio of 50, db_bench draws 50 MiB to keep 1 MiB of values, with its clock running. That slows a short run.
    if scale < 1 and float(flags.get("compression_ratio", 0)) > 1:
        scaled["compression_ratio"] = "1.0"
    return scaled


def needs(work: Work) -> Needs:
    memory = data = 0
    seconds = 0.0
    for step in work.steps.values():
        load = Workload(step.flags)
        buffer, stored = (
            load.number("write_buffer_size"),
            load.number("num") * (load.entry_bytes + _ENTRY_OVERHEAD_BYTES),
        )
        # One thread compacts, and falls behind: by the end of an overwrite it may have dropped few old values.
        copies = 2.1 if load.benchmark in ("overwrite", "readwhilewriting") else 1.3
        data = max(data, round(stored * copies) + 2 * _LEVEL0_STOP_FILES * buffer + 64 * _MIB)
        memory = max(memory, 2 * buffer + load.number("cache_size") + 128 * _MIB)
        guess = load.operations / _GUESSED_OPS_PER_SEC.get(load.benchmark, _GUESSED_OPS_PER_SEC_IN_ORDER)
        seconds += min(guess, step.time_limit or guess)
    return Needs(memory, {"data": data}, seconds)
