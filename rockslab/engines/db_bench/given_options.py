"""A user's options for db_bench, which takes the database's options either from its flags or from an OPTIONS file.

Options that all have a flag become flags. Otherwise the lab writes a file, and puts the options of the flags into it.
"""

from typing import NamedTuple

from rockslab.engines.db_bench import option_flags
from rockslab.engines.db_bench.option_flags import Flags, flags_of, option_of, options_of
from rockslab.engines.db_bench.program import Program
from rockslab.engines.engine import Work
from rockslab.engines.raw import RawStep
from rockslab.engines.rocksdb import in_force, option_table
from rockslab.engines.rocksdb.option_values import CACHE, FILTER, NONE, Options, overlaid, short_name
from rockslab.engines.rocksdb.user_options import Library, UserOptions, user_options
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.notes import Note
from rockslab.findings.warnings import Warn

CHOSEN_FLAGS = "chosen_flags"
"""The key in `Command.expect` of the flags that set the user's options."""
# A step that sets one of these itself would be another step without it.
_OF_THE_PROCEDURE = ("disable_auto_compactions", "subcompactions")
# These flags do more than to set their option.
_OF_THE_WORKLOAD = ("merge_operator", "prefix_size", *option_flags.BESIDE_A_FILE)
# Older releases take these from their flags, whatever the file says.
_FROM_FLAGS_BEFORE, _FROM_FLAGS = (7, 8), (FILTER, "compression_opts.", "stats_", "persist_stats", "dump_malloc_stats")


class WithOptions(NamedTuple):
    flags: Flags
    file_text: str = ""
    """Empty if the flags say all."""
    chosen_flags: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    deviations: tuple[Deviation, ...] = ()


def in_effect(work: Work, flags: Flags) -> Flags:
    """A step's flags with the user's options in their place, for the lab's own sums."""
    user = user_options(work, flags)
    if not user.file:
        return flags | flags_of(user.typed)[0]
    options = overlaid(_over_file(work, flags, user, work.chosen_flags), user.typed)
    return _beside_file(flags) | flags_of(options)[0]


def with_options(work: Work, step: str, flags: Flags, program: Program, forced: Flags) -> WithOptions:
    """The `forced` flags win over all options of the user's."""
    library = Library(program.name, program.version, program.is_release)
    user, findings = user_options(work, flags).for_library(library)
    _refuse_idle_sweeps(work, flags, user)
    deviations = _deviations(user, options_of(flags, flags))
    typed_flags, without_flag = flags_of(user.typed)
    if not (user.file or without_flag or typed_flags.keys() - program.flags):
        hidden = options_of(flags, flags).keys() - overlaid(options_of(flags, flags), user.typed).keys()
        kept = {flag: value for flag, value in flags.items() if option_of(flag) not in hidden}
        chosen = tuple(flag for flag in (*work.chosen_flags, *typed_flags) if option_flags.sets_options(flag))
        return WithOptions(kept | typed_flags | forced, "", chosen, tuple(findings), deviations)

    if program.certain and "options_file" not in program.flags:
        raise LabError(f"{program.name} cannot read an OPTIONS file. Choose 4.9 or later.")
    over_file = [*work.chosen_flags, *_of_procedure(work, step)]
    below = _over_file(work, flags, user, over_file) if user.file else _of_all_flags(flags, program)
    options = overlaid(below, user.typed) | options_of(forced, forced)
    kept = _beside_file(flags) | _still_flags(options, program)
    findings += _on_flags_left_out(flags, kept, user, over_file)
    for flag in option_flags.BESIDE_A_FILE:
        options.pop(option_of(flag), None)
    text = user.text(options | ({"wal_dir": flags["wal_dir"]} if "wal_dir" in flags else {}), library)
    return WithOptions(kept, text, (), tuple(findings), deviations)


def _over_file(work: Work, flags: Flags, user: UserOptions, names: list[str] | tuple[str, ...]) -> Options:
    """A variant that leaves out a flag of its axis means that flag's default."""
    unset = {option_of(flag) for flag in work.chosen_flags if flag not in flags}
    of_file = {name: value for name, value in user.of_file.items() if name not in unset}
    return overlaid(of_file, options_of(flags, names, of_file))


def _of_procedure(work: Work, step: str) -> list[str]:
    written = work.scenario.steps[step].flags if step in work.scenario.steps else {}
    merges = "merg" in work.steps[step].flags.get("benchmarks", "")
    return [flag for flag in _OF_THE_PROCEDURE if flag in written] + (["merge_operator"] if merges else [])


def _of_all_flags(flags: Flags, program: Program) -> Options:
    """Several of db_bench's defaults are not RocksDB's."""
    every = program.defaults() | flags
    options = options_of(every, every.keys() - option_flags.BESIDE_A_FILE)
    return {name: value for name, value in options.items() if option_table.is_in_release(name, value, program.version)}


def _beside_file(flags: Flags) -> Flags:
    def is_ignored(flag: str) -> bool:
        return option_flags.sets_options(flag) or flag in option_flags.WITHOUT_OPTION

    return {flag: value for flag, value in flags.items() if flag in _OF_THE_WORKLOAD or not is_ignored(flag)}


def _still_flags(options: Options, program: Program) -> Flags:
    names = (CACHE, "rate_limiter_bytes_per_sec", *(_FROM_FLAGS if program.version < _FROM_FLAGS_BEFORE else ()))
    flags, _ = flags_of({name: value for name, value in options.items() if name.startswith(names)})
    return {flag: value for flag, value in flags.items() if flag in program.flags}


def _on_flags_left_out(flags: Flags, kept: Flags, user: UserOptions, over_file: list[str]) -> list[Finding]:
    left_out = [flag for flag in flags if flag not in kept]
    lost = [flag for flag in left_out if flag in option_flags.WITHOUT_OPTION and (flag in over_file or not user.file)]
    findings = [Warn.FLAGS_WITHOUT_OPTION(flags=lost)] if lost else []
    if user.file and any(flag not in over_file for flag in left_out):
        findings.append(Note.OPTIONS_REPLACED(path=user.path))
    return findings


def _refuse_idle_sweeps(work: Work, flags: Flags, user: UserOptions) -> None:
    for flag in work.point:
        if typed := options_of(flags, [flag]).keys() & user.typed.keys():
            raise LabError(f"rocksdb_options sets {min(typed)}, so a sweep of {flag} would measure the same each time.")
        if user.file and flag in option_flags.WITHOUT_OPTION:
            raise LabError(f"db_bench ignores {flag} with an OPTIONS file, so a sweep of it would measure nothing.")


def _deviations(user: UserOptions, written: Options) -> tuple[Deviation, ...]:
    deviations = [Deviation.of("options", "from the flags", user.path, Because.OPTIONS_FILE())] if user.file else []
    for name, value in user.typed.items():
        if written.get(name) != value:
            deviations.append(Deviation.of(short_name(name), written.get(name, "unset"), value, Because.YOU_SET_IT()))
    return tuple(deviations)


def differences(raw: RawStep) -> list[Finding]:
    """Between the options that a step was given and those that it ran with."""
    flags = raw.command.flags
    if any(flags.get(flag, "0") != "0" for flag in ("readonly", "use_secondary_db")):  # These write no OPTIONS file.
        return []
    if of_file := in_force.handed_over(raw):
        # db_bench gives the filter of its flags to a file that has none.
        beside = ["cache_size", "bloom_bits"] if of_file.get(FILTER, NONE) == NONE else ["cache_size"]
        asked = of_file | options_of(flags, beside)
        return in_force.differences(raw, asked, chosen=asked)
    chosen = options_of(flags, raw.command.expect.get(CHOSEN_FLAGS, ()))
    return in_force.differences(raw, options_of(flags, flags.keys() - option_flags.UNRECORDED), chosen)
