"""From a work's steps to the driver's commands."""

from collections.abc import Iterator

from rockslab.engines.engine import Placement, Work
from rockslab.engines.paced import sizes
from rockslab.engines.paced.flags import Flags
from rockslab.engines.paced.residence import Claim
from rockslab.engines.paced.step import PacedStep, paced_steps
from rockslab.engines.raw import Command
from rockslab.engines.rocksdb.engine import assertions_deviation, files_to_keep
from rockslab.engines.rocksdb.options import GIVEN_FILE
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.phrases import show_bytes
from rockslab.templates import render_command

_FIXED_BY_THE_LOAD = ("keys", "threads", "key_format", "value_size")


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    claim, steps = Claim.of(work.scenario), paced_steps(work)
    _refuse_mistakes(work, placement, claim, steps)
    commands, deviations = [], assertions_deviation(placement)
    for index, (name, step) in enumerate(steps.items()):
        limit, changes = _memory_limit(claim, step, placement.memory_bytes)
        flags = _driver_flags(step, placement, index)
        commands.append(
            Command(
                step=name,
                argv=render_command("paced.j2", program=placement.build.program("paced"), flags=flags),
                flags=flags,
                timed=work.steps[name].timed,
                files={GIVEN_FILE: step.file.text} if step.file else {},
                keep=files_to_keep(flags["db"]),
                conditions={"memory_limit": {"bytes": limit}} if limit else {},
                time_limit_seconds=work.steps[name].time_limit,
                expect={"data_is": claim.data_is},
                published=work.steps[name].published,
                note=work.steps[name].note,
            )
        )
        deviations += [*step.deviations, *changes, *_unlike_ycsb(step.flags)]
    return commands, list(dict.fromkeys(deviations))


def _refuse_mistakes(work: Work, placement: Placement, claim: Claim, steps: dict[str, PacedStep]) -> None:
    if "wal" in work.scenario.storage:
        raise LabError("The paced driver keeps its WAL with its data. Take `wal` out of the scenario's `storage`.")
    if placement.kinds["data"] == "tmpfs" and (claim.memory_share or claim.data_is == "on-disk"):
        raise LabError(f"This scenario measures a drive, but {placement.folders['data']} is in memory. Set data_dir.")
    for flag in _FIXED_BY_THE_LOAD:
        if len({getattr(step.flags, flag) for step in steps.values()}) > 1:
            raise LabError(f"Its steps read the keys that the first one loads, so all need the same `{flag}`.")


def _driver_flags(step: PacedStep, placement: Placement, index: int) -> dict[str, str]:
    flags = {"db": placement.folders["data"]} | {name: text for name, text in step.given.items() if text}
    flags["seed"] = str(step.flags.seed or placement.seed + index)
    if flags.pop("p99_limit", None):
        flags["p99_limit_us"] = str(step.flags.p99_limit)
    if step.file:
        flags["options_file"] = GIVEN_FILE
    return flags | ({"load": "0"} if index else {})


def _memory_limit(claim: Claim, step: PacedStep, host_bytes: int) -> tuple[int | None, list[Deviation]]:
    wanted = sizes.memory_share_bytes(claim, step.flags)
    if wanted is None or wanted >= host_bytes:
        return None, []
    limit = max(wanted, sizes.process_bytes(step))
    published, ours = f"{claim.memory_share:.0%} of the data", f"{show_bytes(limit)}, in a cgroup"
    if limit > wanted:
        return limit, [Deviation.of("memory", published, ours, Because.MEMORY_LIMIT_RAISED(wanted_bytes=wanted))]
    return limit, [Deviation.of("memory", published, ours, Because.MEMORY_LIMITED(), "none")]


def _unlike_ycsb(flags: Flags) -> Iterator[Deviation]:
    """How a step on YCSB's keys differs from YCSB 0.17 with its RocksDB binding. docs/ycsb.md explains each."""
    if flags.key_format != "ycsb":
        return
    yield Deviation.of("client", "YCSB, in Java", "the paced driver, in C++", Because.YCSB_CLIENT())
    yield Deviation.of("load", "ordinary inserts", "bulk load, then a full compaction", Because.YCSB_LOAD(), "minor")
    yield Deviation.of(
        "values", "ten fields of random text", "random bytes with a checksum", Because.YCSB_VALUES(), "minor"
    )
    if flags.distribution in ("scrambled", "latest"):
        yield Deviation.of("Zipfian ranks", "Gray's approximation", "exact", Because.YCSB_ZIPFIAN(), "minor")
    if flags.distribution == "scrambled" and flags.inserted_share > 0:
        yield Deviation.of(
            "scrambled keys", "loaded and inserted keys", "loaded keys", Because.YCSB_NEW_KEYS(), "minor"
        )
