"""From a work's steps to commands of LevelDB's db_bench."""

from math import exp

from rockslab.engines.engine import Placement, Work
from rockslab.engines.leveldb import program
from rockslab.engines.leveldb.workload import BENCHMARKS, READS, WAITING, Workload, normalise
from rockslab.engines.raw import DRAIN, Command, Inspection
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.model import fraction
from rockslab.templates import render_command

_MAPPED_FILES = 1000
_EMPTY = "It would read or overwrite an empty database. Put a LevelDB load before it, and set use_existing_db=1."


def refuse_missing_load(work: Work) -> None:
    name, first = next(iter(work.steps.items()))
    if not first.flags.get("benchmarks", "fill").startswith("fill"):
        raise LabError(f"{work.scenario.name}: step {name}: {_EMPTY}")


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    commands: list[Command] = []
    deviations = program.deviations(placement.build) + _of_release(work, placement)
    folder = placement.folders["data"]
    kept = {"LOG": (folder, "LOG")}
    keys: float | None = None
    for name, step in work.steps.items():
        load = Workload(normalise(step.flags))
        _refuse_mistakes(name, load)
        keys = _distinct_keys(load, keys)
        if load.benchmark in READS and not (keys or load.settles):
            raise LabError(
                f"step {name}: LevelDB has a fixed seed, so reads after a random load would repeat it and find every "
                "key. Load all the keys that it reads, with fillseq."
            )
        flags = load.flags | {"db": folder}
        drain = Inspection(argv=_argv(placement, flags | WAITING), keep=kept, until_idle=True)
        env = _with_fewer_mapped_files(work) if step.timed and program.is_the_labs(work.settings) else {}
        deviations += [
            Deviation.of("mapped files", str(_MAPPED_FILES), ours, Because.SCALED()) for ours in env.values()
        ]
        commands.append(
            Command(
                step=name,
                env=env,
                argv=_argv(placement, flags),
                flags=flags,
                timed=step.timed,
                keep=kept,
                inspections={DRAIN: drain} if name in work.drained else {},
                until_idle=load.settles and not step.timed,
                time_limit_seconds=step.time_limit,
                expect={"distinct_keys": keys},
                published=step.published,
                note=step.note,
            )
        )
    return commands, deviations


def _with_fewer_mapped_files(work: Work) -> dict[str, str]:
    """LevelDB maps its first files, and reads the others block by block.

    A small database would be all mapped, and under a memory limit each read would fetch the device's whole read-ahead.
    """
    if not (fraction(work.memory_share) and work.scale < 1):
        return {}
    return {"LEVELDB_MAPPED_FILES": str(round(_MAPPED_FILES * work.scale))}


def _argv(placement: Placement, flags: dict[str, str]) -> tuple[str, ...]:
    return render_command("db_bench.j2", program=placement.build.program("db_bench"), flags=flags)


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
