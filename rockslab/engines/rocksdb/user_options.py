"""The options that a user gives to an engine that runs RocksDB: a file, one of its column families, and a string."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator

from rockslab.build.releases import Version
from rockslab.engines.engine import Work
from rockslab.engines.rocksdb import option_table
from rockslab.engines.rocksdb.option_values import CACHE, FILTER, NONE, Options, overlaid, read_options, short_name
from rockslab.engines.rocksdb.options_file import DEFAULT_FAMILY, OptionsFile, file_text, read_file, read_given
from rockslab.errors import LabError, unknown
from rockslab.findings import Finding
from rockslab.findings.notes import Note
from rockslab.findings.warnings import Warn
from rockslab.phrases import listed
from rockslab.request.settings import Settings
from rockslab.request.variables import Feature, Text, Variable, Variables
from rockslab.text import user_path
from rockslab.values import names

OPTIONS_FILE = Feature("an OPTIONS file")
USUAL_FILTER = "bloomfilter:10:false"
AS_THEY_ARE = "none"
"""In `option_sets`."""

# The lab reads the LOG, and opens the database again to count what a step stored. These values allow both.
_OF_THE_LAB = {
    "info_log_level": "INFO_LEVEL",
    "max_log_file_size": "0",
    "log_file_time_to_roll": "0",
    "avoid_flush_during_recovery": "false",
    "avoid_flush_during_shutdown": "false",
    "best_efforts_recovery": "false",
    "error_if_exists": "false",
}
_OF_THE_PROGRAM = ("create_if_missing", "create_missing_column_families", "db_host_id")
PLUG_INS = {
    "comparator": r"leveldb\.BytewiseComparator|rocksdb\.ReverseBytewiseComparator",
    "merge_operator": r"(Put|UInt64Add|StringAppend|StringAppendTEST|Max|MergeSort)Operator|BytesXOR"
    r"|put|uint64add|stringappend|max|bytesxor",
    "prefix_extractor": r"rocksdb\.((Fixed|Capped)Prefix\.\d+|Noop)|(fixed|capped):\d+",
    "memtable_insert_with_hint_prefix_extractor": r"rocksdb\.(Fixed|Capped)Prefix\.\d+|(fixed|capped):\d+",
    "memtable_factory": r"(SkipListFactory|(Vector|HashSkipList|HashLinkList)RepFactory"
    r"|skip_list|vector|prefix_hash|hash_linkedlist)(:\d+)?",
    "table_factory": "BlockBasedTable|PlainTable|CuckooTable",
    "file_checksum_gen_factory": "FileChecksumGenCrc32cFactory",
    "sst_partitioner_factory": "SstPartitionerFixedPrefixFactory.*",
    "table_properties_collectors": r"(\{id=)?CompactOnDeletionCollector.*",
    "block_based_table_factory.flush_block_policy_factory": "FlushBlockBySizePolicyFactory",
    FILTER: r"(rocksdb\.)?(bloomfilter|ribbonfilter|BloomFilter|RibbonFilter):[\d.]+(:[-\w]+)?",
    **dict.fromkeys(("compaction_filter", "compaction_filter_factory", "wal_filter", "listeners"), ""),
}
"""The options whose value names a class, each with a pattern for the classes that RocksDB itself has."""
FILTERS_WITHOUT_BITS = {
    "rocksdb.BuiltinBloomFilter": USUAL_FILTER,
    "bloomfilter": USUAL_FILTER,
    "ribbonfilter": "ribbonfilter:10:0",
}


def _typed_options(value: object) -> Options:
    return read_options(_as_string(value))


def _as_string(value: object) -> str:
    """An inventory may give a mapping."""
    if not isinstance(value, dict):
        return str(value).lower() if isinstance(value, bool) else str(value)
    parts = []
    for name, item in value.items():
        parts.append(f"{name}={{{_as_string(item)}}}" if isinstance(item, dict) else f"{name}={_as_string(item)}")
    return ";".join(parts)


def _option_sets(value: object) -> tuple[str, ...]:
    typed = tuple(map(_as_string, value)) if isinstance(value, list | tuple) else names(value)
    for text in typed:
        read_options("" if text == AS_THEY_ARE else text)
    return typed


def _paths(value: object) -> tuple[str, ...]:
    """The name of a file may have a comma too."""
    return (value.strip(),) if isinstance(value, str) and user_path(value.strip()).is_file() else names(value)


class OptionsVariables(Variables):
    """For every engine that runs RocksDB with a user's options."""

    options_file: Annotated[
        tuple[str, ...],
        BeforeValidator(_paths),
        Variable(
            "[An OPTIONS file](workloads.md#your-options) on the control node, in place of the scenario's options. "
            "Several make an A/B run.",
            for_each_host=True,
            names_a_file=True,
            is_swept=True,
        ),
    ] = ()
    column_family: Annotated[
        Text,
        Variable(
            "The column family whose options are used, if the OPTIONS file has several.",
            for_each_host=True,
            needs=OPTIONS_FILE,
        ),
    ] = ""
    rocksdb_options: Annotated[
        Options,
        BeforeValidator(_typed_options),
        Variable(
            "[RocksDB options](workloads.md#your-options) over those of the scenario or the file, "
            "with `;` or commas between.",
            for_each_host=True,
        ),
    ] = {}
    option_sets: Annotated[
        tuple[str, ...],
        BeforeValidator(_option_sets),
        Variable(
            "[Sets of options](workloads.md#your-options) over `rocksdb_options`, with commas between. "
            "Several make an A/B run, in which `none` changes nothing.",
            for_each_host=True,
            is_swept=True,
        ),
    ] = ()

    @property
    def typed(self) -> Options:
        """At one point of a sweep."""
        of_point = "".join(self.option_sets[:1])
        return overlaid(self.rocksdb_options, {} if of_point == AS_THEY_ARE else read_options(of_point))


class Library(NamedTuple):
    """The RocksDB that is to read the options."""

    name: str
    version: Version
    is_release: bool
    """The lab's table has its options. A fork or a commit may have others."""


class UserOptions(NamedTuple):
    path: str
    """Empty without a file."""
    file: OptionsFile | None
    of_file: Options
    """Those of the database and of the chosen column family."""
    typed: Options
    family: str = DEFAULT_FAMILY

    @property
    def names(self) -> set[str]:
        return {*self.of_file, *self.typed}

    def text(self, options: Options, library: Library) -> str:
        """An OPTIONS file with these options, but for the block cache, which no such file holds."""
        held = {name: value for name, value in options.items() if not name.startswith(CACHE)}
        version = ".".join(map(str, (*library.version, 0)[:3]))
        return file_text(held, version, self.file.database if self.file else ())

    def for_library(self, library: Library) -> tuple["UserOptions", list[Finding]]:
        """What this RocksDB can be given, and the findings that name the rest."""
        for name, value in self.typed.items():
            _refuse_typed(name, value, library)
        findings: list[Finding] = []
        of_file = dict(self.of_file)
        if lacking := _lacking(of_file, library):
            written_by = f"RocksDB {self.file.version}" if self.file and self.file.version else "another release"
            shown = listed((f"{short_name(name)}={of_file.pop(name)}" for name in lacking), len(lacking))
            findings.append(Warn.OPTIONS_LACKING(path=self.path, of=written_by, program=library.name, options=shown))
        if (name := of_file.get(FILTER, "")) in FILTERS_WITHOUT_BITS and FILTER not in self.typed:
            of_file[FILTER] = FILTERS_WITHOUT_BITS[name]
            findings.append(Note.FILTER_BITS_ASSUMED(path=self.path, filter=name))
        if classes := {name: _class_of(name, of_file) for name in _missing_plug_ins(of_file) if name not in self.typed}:
            members = tuple(f"{name}." for name in classes)
            of_file = {name: value for name, value in of_file.items() if not f"{name}.".startswith(members)}
            shown = ", ".join(f"{short_name(name)}={value}" for name, value in classes.items())
            findings.append(Warn.PLUG_INS_MISSING(path=self.path, plug_ins=shown))
        given = of_file | self.typed
        if needed := [f"{name}={value}" for name, value in _OF_THE_LAB.items() if given.get(name, value) != value]:
            findings.append(Note.OPTIONS_OF_THE_LAB(options=needed))
        return self._replace(of_file=_left_to_user(of_file), typed=_left_to_user(self.typed)), findings


def _left_to_user(options: Options) -> Options:
    """RocksDB's defaults for the others are what the lab needs."""
    return {name: value for name, value in options.items() if name not in (*_OF_THE_LAB, *_OF_THE_PROGRAM)}


def _refuse_typed(name: str, value: str, library: Library) -> None:
    if name == f"{CACHE}.id" or (name == CACHE and value != NONE):
        raise LabError(f"RocksDB's options can size an LRU block cache, and choose no other. Leave {value} out.")
    if not library.is_release or option_table.is_in_release(name, value, library.version):
        return
    if option_table.is_known(name):
        raise LabError(f"{library.name} does not take {name}={value}. Leave it out, or choose another release.")
    if longer := [known for known in option_table.option_names() if known.endswith(f".{name}")]:
        group = longer[0].rpartition(".")[0]
        raise LabError(f"`{name}` is a member of a group of options. Write {group}={{{name}={value}}}.")
    raise unknown("RocksDB option", name, option_table.option_names())


def _lacking(options: Options, library: Library) -> list[str]:
    if not library.is_release:
        return []
    return [name for name, value in options.items() if not option_table.is_in_release(name, value, library.version)]


def _class_of(name: str, options: Options) -> str:
    return options.get(f"{name}.id") or options.get(name, "")


def _missing_plug_ins(options: Options) -> Iterator[str]:
    for name, built_in in PLUG_INS.items():
        value = _class_of(name, options)
        if value not in ("", NONE) and not re.fullmatch(built_in, value):
            yield name


def user_options(work: Work, flags: dict[str, str]) -> UserOptions:
    """`flags` are those of one of the work's steps. A user's own database brings its own file."""
    variables = work.settings.of(OptionsVariables)
    path = "".join(variables.options_file[:1]) or flags.get("options_file", "").strip()
    if path:
        file = read_file(path)
    elif work.own_database.options:
        path = "the OPTIONS file of trace_db"
        file = read_given(work.own_database.options, path)
        return UserOptions(path, file, file.options_of(DEFAULT_FAMILY), variables.typed)
    else:
        return UserOptions("", None, {}, variables.typed)
    family = _family(file, path, variables.column_family, is_one_of_several="options_file" in work.point)
    return UserOptions(path, file, file.options_of(family), variables.typed, family)


def _family(file: OptionsFile, path: str, asked: str, is_one_of_several: bool) -> str:
    """In an A/B run, the file that a user has made of one family need not know that family's name."""
    if asked in file.families:
        return asked
    if len(file.families) == 1 and (not asked or is_one_of_several):
        return next(iter(file.families))
    if asked:
        raise LabError(f"{path}: {unknown('column family', asked, file.families)}")
    example = next(name for name in file.families if name != DEFAULT_FAMILY)
    raise LabError(
        f"{path} has several column families: {listed(file.families, 30)}. "
        f"Choose the one to measure with `column_family`, such as {example!r}."
    )


def has_file(steps: list[dict[str, str]], settings: Settings) -> bool:
    in_flags = any("options_file" in flags for flags in (settings.flags, *steps))
    return in_flags or bool(settings.of(OptionsVariables).options_file)


def release_named(settings: Settings) -> str:
    """Of several files the newest counts, since that release has the most of their options."""
    versions = [read_file(path).version for path in settings.of(OptionsVariables).options_file]
    named = [version for version in versions if re.fullmatch(r"\d{1,3}\.\d{1,3}(\.\d{1,3})?", version)]
    return max(named, key=lambda version: list(map(int, version.split("."))), default="")
