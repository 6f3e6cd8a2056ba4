"""From a work's steps to db_bench commands, each with what its result is expected to show."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from rockslab.build.pin import known_release
from rockslab.build.releases import Version
from rockslab.engines.db_bench import perf_level, replay, waiting
from rockslab.engines.db_bench.given_options import CHOSEN_FLAGS, WithOptions, in_effect, with_options
from rockslab.engines.db_bench.guards import PLUG_INS, ignored_flags, refuse_mistakes, refuse_plug_ins
from rockslab.engines.db_bench.option_flags import sets_options
from rockslab.engines.db_bench.program import Program, program_of
from rockslab.engines.db_bench.translate import translate
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import DRAIN, Command, Inspection
from rockslab.engines.rocksdb.engine import assertions_deviation, files_to_keep
from rockslab.engines.rocksdb.options_file import GIVEN_FILE
from rockslab.engines.rocksdb.user_options import user_options
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation, Effect
from rockslab.request.model import Step, fraction
from rockslab.templates import render_command

# Each thread adds its number to the seed, so the seeds of two steps must lie far apart.
_SEED_SPACING = 100_000
_CLOCK_CHECKS = "ops_between_duration_checks"
_PACE_INTERVAL = "sine_mix_rate_interval_milliseconds"


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    for flag in ("db", "wal_dir"):
        if flag in work.settings.flags:
            raise LabError(f"The lab chooses --{flag}, so that no two databases share it. Set data_dir or wal_dir.")
    program = program_of(placement.pin, placement.build)
    wal_obstacles = _wal_obstacles(work.steps, program.version) if "wal" in placement.folders else {}
    commands = []
    deviations = list(_of_build(placement))
    for name in replay.steps_to_run(work):
        command, changes = _planned_step(work, name, placement, program, wal_obstacles.get(name))
        commands.append(replay.completed(command, work))
        deviations += changes
    return commands, deviations


def _planned_step(
    work: Work, name: str, placement: Placement, program: Program, wal_obstacle: Finding | None
) -> tuple[Command, list[Deviation]]:
    step = work.steps[name]
    placed = _placed(step.flags, placement.folders, program, with_wal=not wal_obstacle)
    deviations, added = [], {}
    if wal_obstacle:
        effect: Effect = "major" if step.timed else "minor"
        deviations.append(Deviation.of("wal_dir", "set", "left out", wal_obstacle, effect, step=name))
    for flag, value, because in _additions(work, name, placement, program):
        deviations.append(Deviation.of(flag, placed.get(flag, "unset"), str(value), because, "none", step=name))
        added[flag] = str(value)
    placed |= replay.flags_for(work, placed, placement)
    maker = _Maker(work, name, placement, program)
    try:
        effective = Workload(in_effect(work, step.flags))
        refuse_plug_ins(effective, placement.pin)
        refuse_mistakes(effective, placement.kinds["data"], step.timed, program.version)
        # The lab's own steps have the flags that make them what they are.
        own = maker.invocation(placed, GIVEN_FILE, () if name in work.scenario.steps else waiting.COMPACTING)
        inspections, files = _inspections(maker, placed)
    except LabError as error:
        raise LabError(f"step {name}: {error}") from None
    flags = own.flags | added
    load = Workload(flags)
    command = Command(
        step=name,
        argv=maker.argv(flags),
        flags=flags,
        timed=step.timed,
        files=files | ({GIVEN_FILE: own.file_text} if own.file_text else {}),
        keep=files_to_keep(placed["db"], load.databases),
        inspections=inspections,
        until_idle=load.settles and not step.timed,
        time_limit_seconds=step.time_limit,
        expect=_expectations(step, load, program) | ({CHOSEN_FLAGS: own.chosen_flags} if own.chosen_flags else {}),
        published=step.published,
        note=step.note,
        findings=(*own.findings, *ignored_flags(load, program.version)),
    )
    return command, [*own.deviations, *deviations]


class _Maker(NamedTuple):
    """It makes the commands of one step: the step's own, and those that open its database again."""

    work: Work
    step: str
    placement: Placement
    program: Program

    def invocation(self, flags: dict[str, str], file_path: str, forced: Collection[str]) -> WithOptions:
        """Translated for the release, and with the user's options. The `forced` flags win over those options."""
        flags, changes = translate(flags, self.program, _published_version(self.work), _perf_level_version(self.work))
        if user_options(self.work, flags).file:
            changes = [change for change in changes if not sets_options(change.name)]
        winning = {flag: flags[flag] for flag in forced if flag in flags}
        given = with_options(self.work, self.step, flags, self.program, winning)
        flags = given.flags | ({"options_file": file_path} if given.file_text else {})
        return given._replace(flags=flags, deviations=(*given.deviations, *changes))

    def argv(self, flags: dict[str, str]) -> tuple[str, ...]:
        return render_command("db_bench.j2", program=self.placement.build.program("db_bench"), flags=flags)


def _inspections(maker: _Maker, flags: dict[str, str]) -> tuple[dict[str, Inspection], dict[str, str]]:
    """The commands that follow a step, and the OPTIONS files that they need."""
    load, inspections, files = Workload(flags), {}, {}
    kept = files_to_keep(flags["db"], load.databases)

    def argv(file: str, changed: dict[str, str], forced: Collection[str]) -> tuple[str, ...]:
        invocation = maker.invocation(changed, f"../{file}", forced)
        files.update({file: invocation.file_text} if invocation.file_text else {})
        return maker.argv(invocation.flags)

    if (load.writes or load.waits) and not load.number("num_multi_db"):
        # The LOG of an open gives the exact count of writes that had reached table files. The first open moves the
        # WAL there, as the next step's open would.
        looking = {"benchmarks": "levelstats", "use_existing_db": "1", "disable_auto_compactions": "1"}
        looking |= {flag: "0" for flag in waiting.OFF_WHEN_REOPENING if flag in flags}
        reopen = argv("OPTIONS.reopen", flags | looking, ["disable_auto_compactions"])
        if not load.number("disable_wal"):
            inspections["recover"] = Inspection(argv=reopen, keep={"LOG": kept["LOG"]})
        inspections["count"] = Inspection(argv=reopen, keep={"LOG": kept["LOG"]})
    if maker.step in maker.work.drained:
        draining = argv("OPTIONS.drain", waiting.draining(maker.work, flags), waiting.COMPACTING)
        inspections[DRAIN] = Inspection(argv=draining, keep=kept, until_idle=True)
    return inspections, files


def _published_version(work: Work) -> Version | None:
    release = work.scenario.source and known_release(work.scenario.source.rocksdb)
    return release.version if release else None


def _perf_level_version(work: Work) -> Version | None:
    """A published level has its report's meaning. A user's own has that of the first release in the run."""
    is_published = not any(change.name == "perf_level" for change in work.deviations)
    first = known_release((work.settings.rocksdb or work.scenario.rocksdb)[0])
    return (_published_version(work) if is_published else None) or (first.version if first else None)


def _wal_obstacles(steps: dict[str, Step], version: Version) -> dict[str, Finding]:
    """The steps that must keep their WAL with the data on this release, each with the reason."""
    obstacles, is_stale = {}, False
    for index, (name, step) in enumerate(steps.items()):
        load = Workload(step.flags)
        is_stale = is_stale or (index > 0 and not load.number("use_existing_db"))
        if (3, 0) <= version < (3, 9) and any(turn.benchmark.needs == "erases" for turn in load.turns):
            obstacles[name] = Because.WAL_DIR_BREAKS_LOAD()
        elif version < (3, 10) and is_stale:
            obstacles[name] = Because.WAL_DIR_KEEPS_OLD_WAL()
        elif version < (3, 9) and load.number("num_multi_db"):
            obstacles[name] = Because.WAL_WAS_WITH_DATA()
    return obstacles


def _placed(flags: dict[str, str], folders: dict[str, str], program: Program, with_wal: bool) -> dict[str, str]:
    # Before 4.13, db_bench appends the number of each of several databases to the path, with no slash.
    slash = "/" if Workload(flags).number("num_multi_db") and program.version < (4, 13) else ""
    placed = {"db": ""} | flags | {"db": folders["data"] + slash}
    if "wal" in folders and with_wal:
        return placed | {"wal_dir": folders["wal"] + slash}
    return {name: value for name, value in placed.items() if name != "wal_dir"}


def _is_verbatim(work: Work, placement: Placement) -> bool:
    """The published commands at the published commit get nothing added. There, seed 0 is a fixed seed."""
    release = work.scenario.source and known_release(work.scenario.source.rocksdb)
    return bool(release and release.commit == placement.pin.commit and release.version < (7, 2) and not work.deviations)


def _additions(work: Work, name: str, placement: Placement, program: Program) -> Iterator[tuple[str, object, Finding]]:
    """The flags that the lab sets, each with its value and its reason."""
    if _is_verbatim(work, placement):
        return
    load = Workload(work.steps[name].flags)
    if load.settles:
        return
    if load.flags.get("seed", "0") == "0":
        # Seeds follow a step's place in its scenario, so that a release that skips a step has the same ones.
        names = list(work.scenario.steps_of(work.engine))
        yield "seed", placement.seed + [*names, name].index(name) * _SEED_SPACING, Because.SEED()
    if load.flags.get("stats_interval", "0") == "0" and not load.number("stats_per_interval"):
        yield "stats_interval", min(250_000, max(1000, load.number("num") // 40)), Because.PROGRESS_LINES()
    if work.settings.instances and work.steps[name].timed and "histogram" not in load.flags:
        yield "histogram", 1, Because.LATENCY_OF_INSTANCES()
    if work.is_as_published:
        return
    if name in work.drained and "flush" in program.benchmarks and "flush" not in load.benchmarks:
        yield "benchmarks", f"{load.flags['benchmarks']},flush", Because.FLUSHED_FOR_THE_DRAIN()
    if fraction(work.memory_share) and load.number("duration") and _CLOCK_CHECKS in program.flags - load.flags.keys():
        yield _CLOCK_CHECKS, 10, Because.ENDS_ON_TIME()
    if load.is_set("sine_mix_rate") and _PACE_INTERVAL not in work.settings.flags | work.point:
        yield _PACE_INTERVAL, 0, Because.PACED_FROM_THE_START()


def _of_build(placement: Placement) -> Iterator[Deviation]:
    yield from assertions_deviation(placement)
    facts = placement.build.facts
    linked = "jemalloc" if "jemalloc" in facts.get("libraries", "jemalloc") else "another"
    allocator = facts.get("allocator") or placement.pin.allocator or linked
    if allocator != "jemalloc":
        yield Deviation.of("allocator", "jemalloc", allocator, Because.NO_JEMALLOC(), "minor")
    if placement.pin.cxxflags:
        yield Deviation.of("cxxflags", "upstream's", placement.pin.cxxflags, Because.YOU_SET_IT(), "minor")


def _perf_counters(load: Workload, program: Program) -> dict[str, object]:
    """A comparison goes by the level's meaning, so that one number on two releases does not pass for the same work."""
    meaning = perf_level.meaning(load.number("perf_level"), program.version)
    return {} if meaning == "off" else {"meant": {"perf_level": str(meaning)}, "asked": ["perf_level"]}


def _expectations(step: Step, load: Workload, program: Program) -> dict[str, object]:
    given = 1.0 if step.expect.hit_rate is None and load.number("use_existing_keys") else step.expect.hit_rate
    return {
        "hit_rate": (0.0, 1.0) if given is None else (given, given),
        "hit_rate_given": given is not None,
        "writes_per_sec": Workload(step.flags).writes_asked_per_sec,
        **_perf_counters(load, program),
        **({"has_plug_in": True} if load.flags.keys() & PLUG_INS else {}),
    }
