"""From a work's steps to db_bench commands, each with what its result is expected to show."""

from rockslab.build.pin import known_release
from rockslab.build.releases import Version
from rockslab.engines.db_bench import perf_level, replay
from rockslab.engines.db_bench.given_options import NAME, GivenOptions, given_options
from rockslab.engines.db_bench.guards import PLUG_INS, ignored_flags, refuse_mistakes, refuse_plug_ins
from rockslab.engines.db_bench.program import Program, program_of
from rockslab.engines.db_bench.translate import translate
from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.engine import Placement, Work
from rockslab.engines.raw import Command, Inspection
from rockslab.errors import LabError
from rockslab.findings.deviations import Deviation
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
    commands: list[Command] = []
    deviations = _of_build(placement)
    # Seeds follow a step's place in its scenario, so that a release that skips a step has the same ones.
    places = {name: index for index, name in enumerate(work.scenario.steps_of(work.engine))}
    wal_obstacles = _wal_obstacles(work.steps, program.version) if "wal" in placement.folders else {}
    for name, step in replay.steps_to_run(work).items():
        try:
            flags = _placed(step.flags, placement.folders, program, with_wal=name not in wal_obstacles)
            options = given_options(work, flags)
            warnings = options.warnings(flags) if options else []
            if options:
                flags, left_out = _with_options_file(flags, options, program)
                deviations.append(left_out)
            refuse_plug_ins(Workload(flags), placement.pin)
            refuse_mistakes(Workload(flags), placement.kinds["data"], step.timed, program.version)
            flags, changes = translate(flags, program, _published_version(work), _perf_level_version(work))
        except LabError as error:
            raise LabError(f"step {name}: {error}") from None
        if name in wal_obstacles:
            moved = Deviation(what=f"wal_dir ({name})", published="set", ours="left out", reason=wal_obstacles[name])
            changes.append(moved if step.timed else moved.but(effect="minor"))
        if not _is_verbatim(work, placement):
            added = _additions(flags, placement.seed + places[name] * _SEED_SPACING)
            flags |= {change.what: change.ours for change in added}
            changes += [change.but(what=f"{change.what} ({name})") for change in added]
        command = _command(name, step, flags | replay.flags_for(work, flags, placement), placement, program)
        command = command.but(
            files={NAME: options.text(flags.get("wal_dir"))} if options else {},
            warnings=(*warnings, *ignored_flags(Workload(flags), program.version)),
        )
        commands.append(replay.completed(command, work))
        deviations += changes
    return commands, deviations


def _with_options_file(
    flags: dict[str, str], options: GivenOptions, program: Program
) -> tuple[dict[str, str], Deviation]:
    if program.certain and "options_file" not in program.flags:
        raise LabError(f"{program.name} cannot read an OPTIONS file. Choose 4.9 or later.")
    kept = {name: value for name, value in flags.items() if name not in options.overridden(flags)}
    change = Deviation(what="options", published="from the flags", ours=options.path, reason="you set options_file")
    return kept | {"options_file": NAME}, change


def _published_version(work: Work) -> Version | None:
    release = work.scenario.source and known_release(work.scenario.source.rocksdb)
    return release.version if release else None


def _perf_level_version(work: Work) -> Version | None:
    """A published level has its report's meaning. A user's own has that of the first release in the run."""
    is_published = not any(change.what == "perf_level" for change in work.deviations)
    first = known_release((work.settings.rocksdb or work.scenario.rocksdb)[0])
    return (_published_version(work) if is_published else None) or (first.version if first else None)


def _wal_obstacles(steps: dict[str, Step], version: Version) -> dict[str, str]:
    """The steps that must keep their WAL with the data on this release, each with the reason."""
    obstacles, is_stale = {}, False
    for index, (name, step) in enumerate(steps.items()):
        load = Workload(step.flags)
        is_stale = is_stale or (index > 0 and not load.number("use_existing_db"))
        if (3, 0) <= version < (3, 9) and any(turn.benchmark.needs == "erases" for turn in load.turns):
            obstacles[name] = "3.0 to 3.8 cannot start a load with wal_dir, so its WAL is with the data"
        elif version < (3, 10) and is_stale:
            obstacles[name] = "before 3.10 a new database would meet the last one's WAL, so its WAL is with the data"
        elif version < (3, 9) and load.number("num_multi_db"):
            obstacles[name] = "the load kept the WAL of each database with its data, and this step must find it there"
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


def _of_build(placement: Placement) -> list[Deviation]:
    build, found = placement.build, placement.assertions_deviation()
    linked = "jemalloc" if "jemalloc" in build.facts.get("libraries", "jemalloc") else "another"
    if (ours := build.facts.get("allocator") or placement.pin.allocator or linked) != "jemalloc":
        reason = "this db_bench does not load jemalloc"
        found.append(Deviation(what="allocator", published="jemalloc", ours=ours, reason=reason, effect="minor"))
    if flags := placement.pin.cxxflags:
        found.append(
            Deviation(what="cxxflags", published="upstream's", ours=flags, reason="you set it", effect="minor")
        )
    return found


def _perf_counters(load: Workload, program: Program) -> dict[str, object]:
    """A comparison goes by the level's meaning, so that one number on two releases does not pass for the same work."""
    meaning = perf_level.meaning(load.number("perf_level"), program.version)
    return {} if meaning == "off" else {"meant": {"perf_level": str(meaning)}, "asked": ["perf_level"]}


def _command(name: str, step: Step, flags: dict[str, str], placement: Placement, program: Program) -> Command:
    def argv(flags: dict[str, str]) -> tuple[str, ...]:
        return render_command("db_bench.j2", program=placement.build.program("db_bench"), flags=flags)

    load = Workload(flags)
    first_database = "0/" if load.number("num_multi_db") > 1 else ""
    log = {"LOG": (flags["db"], f"{first_database}LOG")}
    inspections = {}
    if (load.writes or load.waits) and not load.number("num_multi_db"):
        # The LOG of an open gives the exact count of writes that had reached table files. The first open moves the
        # WAL there, as the next step's open would.
        looking = {"benchmarks": "levelstats", "use_existing_db": "1", "disable_auto_compactions": "1"}
        looking |= {"options_file": f"../{NAME}"} if "options_file" in flags else {}
        reopen = argv(flags | looking | {flag: "0" for flag in _OFF_WHEN_REOPENING if flag in flags})
        inspections = {} if load.number("disable_wal") else {"recover": Inspection(argv=reopen)}
        inspections["count"] = Inspection(argv=reopen, keep=log)
    given = 1.0 if step.expect.hit_rate is None and load.number("use_existing_keys") else step.expect.hit_rate
    return Command(
        step=name,
        argv=argv(flags),
        flags=flags,
        timed=step.timed,
        keep=log | {"OPTIONS": (flags["db"], f"{first_database}OPTIONS-*[0-9]")},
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
