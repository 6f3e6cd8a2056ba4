"""The steps of a pasted text: each command's flags, less what the lab chooses itself."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rockslab.engines.db_bench.guards import PLACES
from rockslab.engines.db_bench.program import flag_types
from rockslab.engines.db_bench.workload import EVERY_KEY_ONCE, LISTS, Workload
from rockslab.errors import LabError
from rockslab.importer.gflags import read_arguments
from rockslab.importer.script import Call, Script
from rockslab.importer.words import EACH, unknowns
from rockslab.text import read_text
from rockslab.values import names

_LONGEST_FLAG_FILE = 1_000_000
_SHAPING = re.compile(r"numactl|taskset|nice|ionice|chrt|cgexec|systemd-run|docker|podman|perf|LD_PRELOAD|MALLOC_CONF")


class Pasted(NamedTuple):
    line: int
    program: str
    flags: dict[str, str]
    paths: dict[str, str]
    """The original's `db` and `wal_dir`."""

    @property
    def workload(self) -> Workload:
        return Workload(self.flags)


def read_steps(lines: Sequence[str], variables: dict[str, str], folder: Path, notes: list[str]) -> list[Pasted]:
    script = Script(lines, variables)
    calls = [call for call in script.calls if not {"--help", "-help", "--version"} & set(call.arguments)]
    flag_lines = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    if not calls and flag_lines and all(re.match(r"--?[a-z]", line) for line in flag_lines):
        calls = Script(["db_bench \\", *flag_lines], variables).calls
    if not calls:
        raise LabError("It holds no db_bench command. Give one such as `./db_bench --benchmarks=fillseq --num=1000`.")
    steps = []
    for call in calls:
        said: list[str] = []
        try:
            steps.append(_step(call, read_arguments(call.arguments, partial(_flag_file, script, folder), said), said))
        except LabError as error:
            raise LabError(f"Line {call.line}: {error}") from None
        notes += said
    _refuse_unknowns(steps)
    return steps


def _flag_file(script: Script, folder: Path, path: str) -> str:
    """A pasted text reaches no file outside its own folder."""
    name = path.rpartition("/")[2]
    if name in script.files:
        return script.files[name]
    for local in (folder / path, folder / name):
        if local.is_file() and local.resolve().is_relative_to(folder.resolve()):
            return read_text(local, _LONGEST_FLAG_FILE)
    raise LabError(f"The flag file {path} is not here. Put it beside the text, as {folder / name}.")


def _step(call: Call, flags: dict[str, str], notes: list[str]) -> Pasted:
    paths: dict[str, str] = {name: flags.pop(name) for name in ("db", "wal_dir") if name in flags}

    def leave_out(name: str, reason: str) -> None:
        if flags.pop(name, None) is not None:
            notes.append(f"--{name} is left out: {reason}.")

    for name in names(flags.get("undefok", "")):
        if name not in flag_types():
            leave_out(name, "no release has it, and --undefok let db_bench ignore it")
    leave_out("undefok", "it would hide flags that a release lacks")
    for name in PLACES:
        leave_out(name, "it names a place outside the lab's storage")
    if unknowns(flags.get("seed", "")):
        leave_out("seed", "it changed from run to run, and the lab records a seed for each step")
    if (measured := Workload(flags).measured) and set(measured) <= set(EVERY_KEY_ONCE):
        leave_out("duration", "this load ignores it")
    for word in filter(_SHAPING.fullmatch, (word.rpartition("/")[2].partition("=")[0] for word in call.prefix[:-1])):
        notes.append(f"The original ran under {word}, and the scenario does not. See `tuning` for pinning.")
    swept = [name for name, value in flags.items() if EACH in value]
    if len(swept) > len(call.loops) or any(
        name in LISTS or not re.fullmatch(r"[\w.\2]+", flags[name]) for name in swept
    ):
        raise LabError(
            f"Its loop sets {' and '.join(swept)}, which cannot be one sweep. Write a command for each value."
        )
    if len(swept) < len(call.loops):
        notes.append("A loop only repeats the command. Set `repeats` for that.")
    return Pasted(call.line, call.prefix[-1], flags, paths)


def _refuse_unknowns(steps: list[Pasted]) -> None:
    found = {
        f"  line {step.line}: {text}" + (f", in --{name}" if name else ""): None
        for step in steps
        for name, value in step.flags.items()
        for text in unknowns(value)
    }
    if found:
        raise LabError(
            "The text does not say what these are, and none of it is run to find out:\n"
            + "\n".join(list(found)[:50])
            + "\nWrite their values in their places, or give a variable with --set NAME=VALUE."
        )
