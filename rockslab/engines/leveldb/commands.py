"""From a work's steps to commands of LevelDB's db_bench."""

from math import exp

from rockslab.engines.engine import Placement, Work
from rockslab.engines.leveldb import program
from rockslab.engines.leveldb.workload import BENCHMARKS, READS, Workload, normalise
from rockslab.engines.raw import Command
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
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
    ours, reason = (
        placement.build.facts.get("version", placement.build.title.partition(" ")[2]),
        "the report names none",
    )
    return [Deviation(what="LevelDB", published="an unknown release", ours=ours, reason=reason, effect="minor")]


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
