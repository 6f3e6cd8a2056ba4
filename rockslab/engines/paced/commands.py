"""From a work's steps to the driver's commands."""

from collections.abc import Iterator
from typing import Any

from rockslab.build.releases import releases, table_row, version_of
from rockslab.engines.engine import Placement, Work
from rockslab.engines.paced.flags import SUSTAINED, Flags
from rockslab.engines.paced.measure import KNOWS_ITS_KEYS
from rockslab.engines.paced.step import PacedStep, paced_steps
from rockslab.engines.raw import ORIGINAL, Command
from rockslab.engines.rocksdb.engine import assertions_deviation, files_to_keep
from rockslab.engines.rocksdb.option_values import CACHE, FILTER, NONE, write_options
from rockslab.engines.rocksdb.options_file import GIVEN_FILE
from rockslab.engines.rocksdb.user_options import Library
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.model import fraction
from rockslab.templates import render_command

# An OPTIONS file holds no block cache and no rate limiter, and older releases take no filter from one.
_BESIDE_A_FILE = (CACHE, "rate_limiter_bytes_per_sec", FILTER)
_FIXED_BY_THE_LOAD = ("keys", "key_format", "key_size", "key_prefix", "value_size")


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    steps, library = paced_steps(work), _library(placement)
    _refuse_mistakes(work, steps)
    commands, deviations = [], assertions_deviation(placement)
    has_added_keys = False
    for index, (name, step) in enumerate(steps.items()):
        user, findings = step.user.for_library(library)
        step = step._replace(user=user)
        flags = _driver_flags(step, placement, index)
        if step.flags.written_share and step.flags.rate != SUSTAINED and name not in work.drained:
            flags["drain"] = "0"
        if fraction(work.memory_share) and step.flags.workload and not work.is_as_published:
            flags["cold_start"] = "1"
        commands.append(
            Command(
                step=name,
                argv=render_command("paced.j2", program=placement.build.program("paced"), flags=flags),
                flags=flags,
                timed=work.steps[name].timed,
                files={GIVEN_FILE: user.text(step.options, library)} if user.file else {},
                keep=files_to_keep(flags["db"]),
                time_limit_seconds=work.steps[name].time_limit,
                expect=_expected(work, name, step.flags) | {KNOWS_ITS_KEYS: not has_added_keys},
                published=work.steps[name].published,
                note=work.steps[name].note,
                findings=tuple(findings),
            )
        )
        has_added_keys |= step.flags.workload and step.flags.inserted_keys > 0
        deviations += step.deviations
        if work.scenario.source:
            deviations += _unlike_ycsb(step.flags)
    return commands, list(dict.fromkeys(deviations))


def _expected(work: Work, step: str, flags: Flags) -> dict[str, Any]:
    if flags.rate == SUSTAINED:
        return {"steady": False}
    if not (original := work.scenario.original) or not work.steps[step].timed:
        return {}
    return {ORIGINAL: original.figures.but(size_bytes=original.figures.size_bytes * work.scale).plain()}


def _library(placement: Placement) -> Library:
    """Until it is built, only a release has a known version."""
    pin, name = placement.pin, f"RocksDB {placement.pin.label}"
    if pin.release:
        return Library(name, table_row(pin.release).version, is_release=True)
    if version := placement.build.facts.get("version"):
        return Library(name, version_of(version), is_release=pin.kind == "system")
    return Library(name, releases()[-1].version, is_release=False)


def _refuse_mistakes(work: Work, steps: dict[str, PacedStep]) -> None:
    if "wal" in work.scenario.storage:
        raise LabError("The paced driver keeps its WAL with its data. Take `wal` out of the scenario's `storage`.")
    if any(not step.flags.workload for step in list(steps.values())[1:]):
        raise LabError("Only the first step loads the database, so a later one cannot have `workload: no`.")
    if any(step.flags.shares.get("delete") for step in list(steps.values())[:-1]):
        raise LabError("A later step would miss the keys that an earlier one deletes. Only the last step may delete.")
    for name, step in steps.items():
        if step.flags.searches and step.flags.written_share and step.options.get("disable_auto_compactions") == "true":
            raise LabError(
                f"Step {name} has compaction off, so no rate of writes can be held for ever. "
                "Switch it on, or give `rate` a number and leave out `p99_limit`."
            )
    has_shared_keys = all(step.flags.key_format != "per-thread" for step in steps.values())
    for flag in _FIXED_BY_THE_LOAD + (() if has_shared_keys else ("threads",)):
        if len({getattr(step.flags, flag) for step in steps.values()}) > 1:
            raise LabError(f"Its steps read the keys that the first one loads, so all need the same `{flag}`.")


def _driver_flags(step: PacedStep, placement: Placement, index: int) -> dict[str, str]:
    options = step.options
    if step.user.file:
        options = {name: value for name, value in options.items() if name.startswith(_BESIDE_A_FILE) and value != NONE}
    given = step.given | {"options": write_options(options), "direct_reads_cache": ""}
    flags = {"db": placement.folders["data"]} | {name: text for name, text in given.items() if text}
    flags["seed"] = str(step.flags.seed or placement.seed + index)
    if flags.pop("p99_limit", "0") != "0":
        flags["p99_limit_us"] = str(step.flags.p99_limit)
    if step.user.file:
        flags["options_file"] = GIVEN_FILE
    return flags | ({"load": "0"} if index else {})


def _unlike_ycsb(flags: Flags) -> Iterator[Deviation]:
    """How a step on YCSB's keys differs from YCSB 0.17 with its RocksDB binding."""
    if flags.key_format != "ycsb":
        return
    yield Deviation.of("client", "YCSB, in Java", "the paced driver, in C++", Because.YCSB_CLIENT())
    yield Deviation.of("load", "ordinary inserts", "bulk load, then a full compaction", Because.YCSB_LOAD(), "minor")
    yield Deviation.of(
        "values", "ten fields of random text", "random bytes with a checksum", Because.YCSB_VALUES(), "minor"
    )
    if flags.distribution in ("scrambled", "latest"):
        yield Deviation.of("Zipfian ranks", "Gray's approximation", "exact", Because.YCSB_ZIPFIAN(), "minor")
    if flags.distribution == "scrambled" and flags.inserted_keys > 0:
        yield Deviation.of(
            "scrambled keys", "loaded and inserted keys", "loaded keys", Because.YCSB_NEW_KEYS(), "minor"
        )
