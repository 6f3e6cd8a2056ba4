"""The steps of a pasted text: each command's flags, less what the lab chooses itself."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path

from rockslab.engines.db_bench.guards import PLACES, PLUG_INS
from rockslab.engines.db_bench.program import flag_types
from rockslab.engines.db_bench.workload import EVERY_KEY_ONCE, Workload
from rockslab.errors import LabError
from rockslab.findings import Code, Finding
from rockslab.findings.importer import ImportNote
from rockslab.importer import benchmark_sh
from rockslab.importer.gflags import read_arguments
from rockslab.importer.notes import Notes
from rockslab.importer.other_commands import note_other_commands
from rockslab.importer.programs import PROGRAM, is_script
from rockslab.importer.shell import MOST_COMMANDS, Call, Shell
from rockslab.importer.words import as_written, unknowns
from rockslab.text import read_text
from rockslab.values import names

_LONGEST_FLAG_FILE = 1_000_000
_YCSB_PROPERTY = re.compile(r"(?:recordcount|operationcount|[a-z]+proportion) *=")
_SHAPING = re.compile(r"numactl|taskset|nice|ionice|chrt|cgexec|systemd-run|docker|podman|perf|LD_PRELOAD|MALLOC_CONF")


@dataclass(frozen=True)
class Pasted:
    call: Call
    flags: dict[str, str]
    paths: dict[str, str]
    """The original's `db` and `wal_dir`."""
    is_added: bool = False
    """It is a load that the paste needs and does not show."""
    published: dict[str, float] = field(default_factory=dict)
    swept: dict[str, list[str]] = field(default_factory=dict)
    turns: int = 1
    """How often a loop runs the same command."""

    @cached_property
    def workload(self) -> Workload:
        return Workload(self.flags)

    @property
    def keeps_database(self) -> bool:
        return is_on(self.flags.get("use_existing_db", "0"))


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "t", "yes", "y")


def read_steps(lines: Sequence[str], variables: dict[str, str], folder: Path, notes: Notes) -> list[Pasted]:
    shell = _shell(lines, variables, notes)
    calls = [call for call in shell.calls if not {"--help", "-help", "--version"} & set(call.arguments)]
    flag_file = partial(_flag_file, shell, folder)
    steps: list[Pasted] = []
    for call, following in zip_longest(calls, calls[1:]):
        said: list[Finding] = []
        try:
            steps += _steps_of_call(call, following, flag_file, said, is_first=not steps)
        except LabError as error:
            raise LabError(f"Line {call.line}: {as_written(str(error))}") from None
        for note in said:
            notes.add(note, call.line)
        if len(steps) > MOST_COMMANDS:
            raise LabError(f"There are over {MOST_COMMANDS:,} commands, the limit. Split the text.")
    if not steps and any(_YCSB_PROPERTY.match(line) for line in lines):
        raise LabError(
            "It is a workload of YCSB, and holds no db_bench command. bench_ycsb.yml runs such workloads: "
            "give it the proportions as in `-e mix=read:80+update:20`, and recordcount as `-e keys=`."
        )
    if not steps:
        raise LabError("It holds no db_bench command. Give one such as `./db_bench --benchmarks=fillseq --num=1000`.")
    _refuse_unknowns(steps)
    note_other_commands(lines, {call.line for call in calls}, notes)
    return steps


def _shell(lines: Sequence[str], variables: dict[str, str], notes: Notes) -> Shell:
    """A text that holds nothing but flags, as a flag file does, is one command."""
    shell = Shell(lines, variables, notes)
    flag_lines = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    if not shell.calls and flag_lines and all(re.match(r"--?[a-z]", line) for line in flag_lines):
        return Shell([f"db_bench {' '.join(flag_lines)}"], variables, notes)
    return shell


def _steps_of_call(
    call: Call, following: Call | None, flag_file: Callable[[str], str], notes: list[Finding], is_first: bool
) -> Iterator[Pasted]:
    if not is_script(call.prefix[-1]):
        flags = read_arguments(call.arguments, flag_file, notes)
        if not _is_mention(call, flags):
            yield _step(call, flags, notes)
    elif following and _is_echo_of_script(following):
        notes.append(ImportNote.SCRIPT_ECHO_IMPORTED())
    elif benchmark_sh.has_job(call.arguments[0]) or call.environment or "/" in call.prefix[-1]:
        yield from _steps_of_script(call, read_arguments(call.arguments[1:], flag_file, notes), notes, is_first)


def _is_mention(call: Call, flags: dict[str, str]) -> bool:
    """A sentence names the program and a flag or two. A command has its benchmarks, or stands alone."""
    stands_alone = call.prefix[-1] != PROGRAM or re.match(r"-.*=|\d", call.arguments[-1])
    return not ("benchmarks" in flags or "" in flags or (stands_alone and not call.prefix[0].istitle()))


def _is_echo_of_script(call: Call) -> bool:
    return any(argument.startswith("--delete_obsolete_files_period_micros=") for argument in call.arguments)


def _steps_of_script(call: Call, flags: dict[str, str], notes: list[Finding], is_first: bool) -> Iterator[Pasted]:
    if unused := benchmark_sh.unused_settings(call.environment):
        notes.append(ImportNote.SCRIPT_SETTINGS_UNREAD(settings=unused))
    jobs = names(call.arguments[0].rstrip(".,"))
    steps = []
    for job in jobs:
        steps += [_step(call, command, notes) for command in benchmark_sh.commands(job, call.environment, flags)]
    if is_first and steps[0].keeps_database:
        notes.append(ImportNote.SCRIPT_LOAD_ADDED(job=benchmark_sh.LOAD))
        (load,) = benchmark_sh.commands(benchmark_sh.LOAD, call.environment | {"WRITES": ""}, flags)
        loading = _step(call, load, [])
        yield Pasted(call, loading.flags, loading.paths, is_added=True)
    yield from steps


def _flag_file(shell: Shell, folder: Path, path: str) -> str:
    """A pasted text reaches no file outside its own folder."""
    name = path.rpartition("/")[2]
    if name in shell.files:
        return shell.files[name]
    for local in (folder / path, folder / name):
        if local.is_file() and local.resolve().is_relative_to(folder.resolve()):
            return read_text(local, _LONGEST_FLAG_FILE)
    raise LabError(f"The flag file {path} is not here. Put it beside the text, as {folder / name}.")


def _step(call: Call, flags: dict[str, str], notes: list[Finding]) -> Pasted:
    paths = {name: as_written(flags.pop(name)).rstrip("/") for name in list(flags) if name in ("db", "wal_dir")}
    if folder := as_written(call.environment.get("TEST_TMPDIR", "")).rstrip("/"):
        paths.setdefault("db", f"{folder}/dbbench")

    def leave_out(name: str, code: Code) -> None:
        if flags.pop(name, None) is not None:
            notes.append(code(flag=name))

    for name in names(flags.get("undefok", "")):
        if name not in flag_types():
            leave_out(name, ImportNote.UNKNOWN_FLAG_LEFT_OUT)
    leave_out("undefok", ImportNote.UNDEFOK_LEFT_OUT)
    for name in (*PLACES, *PLUG_INS):
        leave_out(name, ImportNote.PLACE_LEFT_OUT)
    if unknowns(flags.get("seed", "")):
        leave_out("seed", ImportNote.SEED_LEFT_OUT)
    if (measured := Workload(flags).measured) and set(measured) <= set(EVERY_KEY_ONCE):
        leave_out("duration", ImportNote.DURATION_LEFT_OUT)
    if is_on(flags.get("readonly", "0")):
        flags["use_existing_db"] = "1"  # db_bench does the same.
    for word in call.prefix[:-1]:
        tool = word.rpartition("/")[2].partition("=")[0]
        if _SHAPING.fullmatch(tool):
            notes.append(ImportNote.RAN_UNDER_A_TOOL(tool=tool))
    return Pasted(call, flags, paths)


def _refuse_unknowns(steps: list[Pasted]) -> None:
    places = []
    for step in steps:
        for name, value in step.flags.items():
            in_flag = f", in --{name}" if name else ""
            places += [f"  line {step.call.line}: {text}{in_flag}" for text in unknowns(value)]
    if places:
        raise LabError(
            "The text does not say what these are, and none of it is run to find out:\n"
            + "\n".join(list(dict.fromkeys(places))[:50])
            + "\nWrite their values in their places, or give a variable with --set NAME=VALUE."
        )
