"""A scenario that resembles one column family of a database, from its LOG."""

from pathlib import Path

import yaml

from rockslab.build.pin import known_release
from rockslab.build.releases import Release, nearest_release, table_row, version_of
from rockslab.engines import engine_named, engine_names
from rockslab.engines.abilities import Copies, Setting
from rockslab.engines.rocksdb.likeness import figures_in
from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, LogSummary
from rockslab.errors import LabError, unknown
from rockslab.findings import Finding, texts
from rockslab.findings.importer import ImportNote
from rockslab.importer.scenario import Imported, refusal_of
from rockslab.phrases import clipped
from rockslab.request.model import Scenario
from rockslab.results.folders import slug

_FEWEST_FLUSHES = 8
_HEADING = "# A copy of a column family, from its database's LOG. Correct each value marked GUESS that you know better."


def import_log(log: LogSummary, family_name: str, name: str, options_file: Path | None) -> Imported:
    family = _family(log, family_name)
    (engine_name,) = (name for name in engine_names() if isinstance(engine_named(name), Copies))
    engine = engine_named(engine_name)
    assert isinstance(engine, Copies)
    release, release_setting = _release(log, engine.oldest_release)
    copy = engine.copy_of(log, family, release.version)
    lines = [
        _HEADING,
        f"name: {_quoted(slug(name or f'copy-{family.name}').lstrip('_.') or 'copy')}",
        f"title: {_quoted(f'A copy of the column family {clipped(family.name)}')}",
        f"engine: {engine_name}",
        *_lines({"rocksdb": release_setting}, ""),
    ]
    if family.owes_compaction:
        lines.append("settle: no  # as the original, it ends with compaction owed")
    lines += ["flags:", *_lines(copy.shared, "  "), "steps:"]
    for step, flags in copy.preparation.items():
        lines += [f"  {step}:", "    timed: no", "    flags:", *_lines(flags, " " * 6)]
    lines += ["  workload:", "    flags:", *_lines(copy.workload, " " * 6)]
    lines += ["sizes:", f"  quick: {{{', '.join(f'{bound}: {value}' for bound, value in copy.quick.items())}}}"]
    lines += ["original:", f"  column_family: {_quoted(family.name)}"]
    if options_file:
        lines.append(f"  options_file: {_quoted(str(options_file.resolve()))}  # `rockslab tune` starts from it")
    lines.append("  figures:  # a run shows its own beside these")
    lines += [f"    {figure}: {value:.15g}" for figure, value in figures_in(log, family).plain().items()]
    text = "\n".join([*lines, ""])

    notes = _notes(log, family)
    guessed = [flag for flags in (copy.shared, copy.workload) for flag, setting in flags.items() if setting.is_guess]
    notes.append(ImportNote.LOG_GUESSES(flags=guessed + ["rocksdb"] * release_setting.is_guess))
    notes += refusal_of(Scenario.read(yaml.load(text, yaml.BaseLoader), "The imported scenario"), size="quick")
    return Imported(text, list(texts(notes)))


def _family(log: LogSummary, name: str) -> ColumnFamily:
    if name and name not in log.families:
        raise unknown("column family", name, log.families)
    family = log.families[name] if name else log.busiest
    if not family or not (family.flushed.entries and family.memtables.entries):
        whose = f" of {family.name!r}" if name and family else ""
        advice = "a longer LOG" if log.has_info_lines else "one that was written with info_log_level=INFO_LEVEL"
        raise LabError(f"The LOG shows no flush{whose}, so it does not tell what was written. Give {advice}.")
    return family


def _release(log: LogSummary, oldest: str) -> tuple[Release, Setting]:
    if not log.release:
        (usual,) = Scenario.model_fields["rocksdb"].default
        return table_row(usual), Setting(usual, "the LOG has lost its header", is_guess=True)
    release = known_release(log.release) or nearest_release(version_of(log.release))
    if release.version < (first := table_row(oldest)).version:
        return first, Setting(first.name, f"the original's {log.release} is too old to run", is_guess=True)
    return release, Setting(release.name, "" if release.name == log.release else f"the nearest to {log.release}")


def _notes(log: LogSummary, family: ColumnFamily) -> list[Finding]:
    notes = []
    written_bytes = sum(other.created_bytes for other in log.families.values())
    if family.created_bytes < 0.9 * written_bytes:
        notes.append(ImportNote.LOG_OTHER_FAMILIES(family=family.name, share=family.created_bytes / written_bytes))
    if family.memtables.flushes.count < _FEWEST_FLUSHES:
        notes.append(ImportNote.LOG_FEW_FLUSHES(flushes=family.memtables.flushes.count))
    return notes


def _lines(settings: dict[str, Setting], indent: str) -> list[str]:
    lines = []
    for name, setting in settings.items():
        remark = f"GUESS: {setting.remark}" if setting.is_guess else setting.remark
        comment = f"  # {remark}" if remark else ""
        if "\n" in (value := str(setting.value)):
            lines += [f"{indent}{name}: >-{comment}", *(f"{indent}  {line}" for line in value.split("\n"))]
        else:
            lines.append(f"{indent}{name}: {value}{comment}")
    return lines


def _quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=1e9).strip()
