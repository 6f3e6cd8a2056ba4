"""From a work's steps to db_bench commands, each with what its result is expected to show."""

from collections.abc import Iterator

from rockslab.build.pin import known_release
from rockslab.build.releases import Version
from rockslab.engines.db_bench import perf_level, replay
from rockslab.engines.db_bench.given_options import GivenOptions, given_options
from rockslab.engines.db_bench.guards import PLUG_INS, ignored_flags, refuse_mistakes, refuse_plug_ins
from rockslab.engines.db_bench.program import Program, program_of
from rockslab.engines.db_bench.translate import translate
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import Command, Inspection
from rockslab.engines.rocksdb.engine import assertions_deviation, files_to_keep
from rockslab.engines.rocksdb.options import GIVEN_FILE
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation, Effect
from rockslab.request.model import Step
from rockslab.templates import render_command

# Each thread adds its number to the seed, so the seeds of two steps must lie far apart.
_SEED_SPACING = 100_000
# With any of these flags on, a reopening would fail, leave the WAL out of the count, or read every key.
_OFF_WHEN_REOPENING = ("num_hot_column_families", "avoid_flush_during_recovery", "use_existing_keys")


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
    flags = _placed(step.flags, placement.folders, program, with_wal=not wal_obstacle)
    warnings: list[Finding] = []
    deviations = []
    try:
        if options := given_options(work, flags):
            warnings += options.warnings(flags)
            flags = _with_options_file(flags, options, program)
            deviations.append(Deviation.of("options", "from the flags", options.path, Because.OPTIONS_FILE()))
        refuse_plug_ins(Workload(flags), placement.pin)
        refuse_mistakes(Workload(flags), placement.kinds["data"], step.timed, program.version)
        flags, translated = translate(flags, program, _published_version(work), _perf_level_version(work))
    except LabError as error:
        raise LabError(f"step {name}: {error}") from None
    deviations += translated
    if wal_obstacle:
        effect: Effect = "major" if step.timed else "minor"
        deviations.append(Deviation.of("wal_dir", "set", "left out", wal_obstacle, effect, step=name))
    if not _is_verbatim(work, placement):
        # Seeds follow a step's place in its scenario, so that a release that skips a step has the same ones.
        place = list(work.scenario.steps_of(work.engine)).index(name)
        for flag, value, because in _additions(Workload(flags), placement.seed + place * _SEED_SPACING):
            flags = flags | {flag: str(value)}
            deviations.append(Deviation.of(flag, "unset", str(value), because, "none", step=name))
    warnings += ignored_flags(Workload(flags), program.version)
    command = _command(name, step, flags | replay.flags_for(work, flags, placement), placement, program)
    files = {GIVEN_FILE: options.text(flags.get("wal_dir"))} if options else {}
    return command.but(files=files, findings=tuple(warnings)), deviations


def _with_options_file(flags: dict[str, str], options: GivenOptions, program: Program) -> dict[str, str]:
    if program.certain and "options_file" not in program.flags:
        raise LabError(f"{program.name} cannot read an OPTIONS file. Choose 4.9 or later.")
    overridden = options.overridden(flags)
    return {name: value for name, value in flags.items() if name not in overridden} | {"options_file": GIVEN_FILE}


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


def _additions(load: Workload, seed: int) -> Iterator[tuple[str, int, Finding]]:
    """The flags that the lab adds, each with its value and its reason."""
    if load.flags.get("seed", "0") == "0":
        yield "seed", seed, Because.SEED()
    if load.flags.get("stats_interval", "0") == "0" and not load.number("stats_per_interval"):
        yield "stats_interval", min(250_000, max(1000, load.number("num") // 40)), Because.PROGRESS_LINES()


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


def _command(name: str, step: Step, flags: dict[str, str], placement: Placement, program: Program) -> Command:
    def argv(flags: dict[str, str]) -> tuple[str, ...]:
        return render_command("db_bench.j2", program=placement.build.program("db_bench"), flags=flags)

    load = Workload(flags)
    kept = files_to_keep(flags["db"], "0/" if load.number("num_multi_db") > 1 else "")
    inspections = {}
    if (load.writes or load.waits) and not load.number("num_multi_db"):
        # The LOG of an open gives the exact count of writes that had reached table files. The first open moves the
        # WAL there, as the next step's open would.
        looking = {"benchmarks": "levelstats", "use_existing_db": "1", "disable_auto_compactions": "1"}
        looking |= {"options_file": f"../{GIVEN_FILE}"} if "options_file" in flags else {}
        reopen = argv(flags | looking | {flag: "0" for flag in _OFF_WHEN_REOPENING if flag in flags})
        inspections = {} if load.number("disable_wal") else {"recover": Inspection(argv=reopen)}
        inspections["count"] = Inspection(argv=reopen, keep={"LOG": kept["LOG"]})
    given = 1.0 if step.expect.hit_rate is None and load.number("use_existing_keys") else step.expect.hit_rate
    return Command(
        step=name,
        argv=argv(flags),
        flags=flags,
        timed=step.timed,
        keep=kept,
        inspections=inspections,
        time_limit_seconds=step.time_limit,
        expect={
            "hit_rate": (0.0, 1.0) if given is None else (given, given),
            "hit_rate_given": given is not None,
            "writes_per_sec": Workload(step.flags).writes_asked_per_sec,
            **_perf_counters(load, program),
            **({"has_plug_in": True} if flags.keys() & PLUG_INS else {}),
        },
        published=step.published,
        note=step.note,
    )
