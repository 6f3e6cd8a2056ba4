"""From a work's steps to db_bench commands, each with what its result is expected to show."""

from math import exp

from rockslab.build.pin import known_release
from rockslab.engines.db_bench.guards import refuse_mistakes
from rockslab.engines.db_bench.program import program_of
from rockslab.engines.db_bench.translate import translate
from rockslab.engines.db_bench.workload import EVERY_KEY_ONCE, Workload
from rockslab.engines.engine import Site, Work
from rockslab.engines.raw import Command, Inspection
from rockslab.errors import LabError
from rockslab.scenario.deviation import Deviation
from rockslab.scenario.model import Step
from rockslab.templates import render_command

# Each thread adds its number to the seed, so the seeds of two steps must lie far apart.
_SEED_SPACING = 100_000
Share = tuple[float, float]
"""At least and at most."""
_ANY_SHARE = (0.0, 1.0)


def plan(work: Work, site: Site) -> tuple[list[Command], list[Deviation]]:
    for flag in ("db", "wal_dir"):
        if flag in work.settings.flags:
            raise LabError(f"The lab chooses --{flag}, so that no two databases share it. Set data_dir or wal_dir.")
    program = program_of(site.pin, site.build)
    commands: list[Command] = []
    deviations = _of_build(site)
    filled = _ANY_SHARE
    for index, (name, step) in enumerate(work.steps.items()):
        try:
            flags = _placed(step.flags, site.folders)
            refuse_mistakes(Workload(flags), site.kinds["data"], step.timed)
            flags, changes = translate(flags, program)
        except LabError as error:
            raise LabError(f"step {name}: {error}") from None
        if not _is_verbatim(work, site):
            added = _additions(flags, site.seed + index * _SEED_SPACING)
            flags |= {change.what: change.ours for change in added}
            changes += [change.but(what=f"{change.what} ({name})") for change in added]
        filled = _share_filled(Workload(flags), filled)
        commands.append(_command(name, step, flags, filled, site))
        deviations += changes
    return commands, deviations


def _placed(flags: dict[str, str], folders: dict[str, str]) -> dict[str, str]:
    placed = {"db": ""} | flags | {"db": folders["data"]}
    if "wal" in folders:
        return placed | {"wal_dir": folders["wal"]}
    return {name: value for name, value in placed.items() if name != "wal_dir"}


def _is_verbatim(work: Work, site: Site) -> bool:
    """The published commands at the published commit get nothing added. There, seed 0 is a fixed seed."""
    release = work.scenario.source and known_release(work.scenario.source.rocksdb)
    return bool(release and release.commit == site.pin.commit and release.version < (7, 2) and not work.deviations)


def _additions(flags: dict[str, str], seed: int) -> list[Deviation]:
    added = []
    if flags.get("seed", "0") == "0":
        reason = "a recorded seed for each step, so that a run can be repeated and reads do not replay the load"
        added.append(Deviation(what="seed", published="unset", ours=str(seed), reason=reason, effect="none"))
    if flags.get("stats_interval", "0") == "0" and not Workload(flags).number("stats_per_interval"):
        every = str(min(250_000, max(1000, Workload(flags).number("num") // 40)))
        reason = "progress lines with times, for throughput over time"
        added.append(Deviation(what="stats_interval", published="unset", ours=every, reason=reason, effect="none"))
    return added


def _of_build(site: Site) -> list[Deviation]:
    build, found = site.build, site.assertions_deviation()
    if build.built and "jemalloc" not in build.facts["libraries"]:
        reason = "this db_bench does not load jemalloc"
        found.append(Deviation(what="allocator", published="jemalloc", ours="another", reason=reason, effect="minor"))
    return found


def _share_filled(load: Workload, before: Share) -> Share:
    """The share of all keys that reads in this step should find, as far as the steps so far tell."""
    least, most = before
    for name in load.measured:
        rounds = (load.number("writes") if load.number("writes") >= 0 else load.number("num")) / load.number("num")
        if name in EVERY_KEY_ONCE:
            least = most = min(1.0, rounds)
        elif name == "fillrandom" and not load.number("duration"):
            least = most = 1 - exp(-rounds * load.number("threads"))
        elif name.startswith("fill") or "delete" in name:
            least, most = _ANY_SHARE
        elif Workload({"benchmarks": name}).writes:
            most = 1.0
    return least, most


def _command(name: str, step: Step, flags: dict[str, str], filled: Share, site: Site) -> Command:
    def argv(flags: dict[str, str]) -> tuple[str, ...]:
        return render_command("db_bench.j2", program=site.build.program("db_bench"), flags=flags)

    load, log = Workload(flags), {"LOG": (flags["db"], "LOG")}
    inspections = {}
    if load.writes and len(load.measured) == 1 and not load.number("num_multi_db"):
        # The LOG of an open gives the exact count of writes that had reached table files. The first open moves the
        # WAL there, as the next step's open would.
        reopen = argv(flags | {"benchmarks": "levelstats", "use_existing_db": "1", "disable_auto_compactions": "1"})
        inspections = {} if load.number("disable_wal") else {"recover": Inspection(argv=reopen)}
        inspections["count"] = Inspection(argv=reopen, keep=log)
    given = 1.0 if step.expect.hit_rate is None and load.number("use_existing_keys") else step.expect.hit_rate
    return Command(
        step=name,
        argv=argv(flags),
        flags=flags,
        timed=step.timed,
        keep=log | {"OPTIONS": (flags["db"], "OPTIONS-*[0-9]")},
        inspections=inspections,
        time_limit_seconds=step.time_limit,
        expect={"hit_rate": filled if given is None else (given, given), "hit_rate_given": given is not None},
        published=step.published,
        note=step.note,
    )
