"""OPTIONS files: reading the ones that RocksDB and people write, and writing one."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rockslab.engines.rocksdb.option_table import is_of_database
from rockslab.engines.rocksdb.option_values import PATH_OPTIONS, TABLE, Options, checked, nested, split_options
from rockslab.errors import LabError
from rockslab.text import read_text, user_path

DEFAULT_FAMILY = "default"
GIVEN_FILE = "OPTIONS.given"
"""The file that the lab hands to a step, in the step's raw folder."""
TABLE_FORMATS = {"BlockBasedTable": TABLE, "PlainTable": "plain_table_factory", "CuckooTable": "cuckoo_table_factory"}
"""The group that holds the options of each format."""

_LARGEST_CHARACTERS = 4_000_000
HEADING = re.compile(
    r"""(?i)\[\s*(?P<kind>Version|DBOptions|CFOptions|TableOptions)(?:/(?P<format>\w+))?"""
    r"""\s*["“”']?(?P<family>.*?)["“”']?\s*\]"""
)
ASSIGNMENT = re.compile(r"(?P<name>[A-Za-z_][\w.]*)\s*=\s*(?P<value>.*?)[;\s]*")
COMMENT = re.compile(r"(?<!\\)#.*|^\s*(;|//).*")
# RocksDB writes at least this many options of the database, and a person far fewer.
_FEWEST_WRITTEN_BY_ROCKSDB = 40
_IN_EVERY_TABLE_SECTION = (
    *("block_size", "block_size_deviation", "block_restart_interval", "checksum", "filter_policy", "format_version"),
    *("index_type", "whole_key_filtering", "no_block_cache", "flush_block_policy_factory"),
)


class OptionsFile(NamedTuple):
    version: str
    """The release that wrote it. It is empty if the file does not say."""
    database: Options
    families: dict[str, Options]
    """By name, each with the options of its table format."""
    stray_lines: list[tuple[int, str]]
    """Those that are neither a heading nor an option, with their numbers."""

    def options_of(self, family: str) -> Options:
        """With those of the database, but without its paths."""
        options = self.database | self.families.get(family, {})
        return {name: value for name, value in options.items() if name not in PATH_OPTIONS}


def parse(lines: Iterable[str]) -> OptionsFile:
    about: Options = {}
    file = OptionsFile("", {}, {}, [])
    section, prefix = None, ""
    for line_number, whole_line in enumerate(lines, start=1):
        line = COMMENT.sub("", whole_line).strip()
        if heading := HEADING.fullmatch(line):
            kind = heading["kind"].lower()
            prefix = f"{TABLE_FORMATS.get(heading['format'], TABLE)}." if kind == "tableoptions" else ""
            if kind in ("version", "dboptions"):
                section = about if kind == "version" else file.database
            else:
                section = file.families.setdefault(heading["family"] or DEFAULT_FAMILY, {})
        elif assignment := ASSIGNMENT.fullmatch(line):
            name = prefix + assignment["name"]
            holder = section
            if holder is None:
                holder = file.database if is_of_database(name) else file.families.setdefault(DEFAULT_FAMILY, {})
            holder.update(_members(name, assignment["value"]))
        elif line:
            file.stray_lines.append((line_number, line))
    return file._replace(version=about.get("rocksdb_version", ""))


def _members(name: str, value: str) -> Options:
    """A list of objects has braces too, and stays whole."""
    if value.startswith("{") and "=" in value:
        try:
            return split_options(f"{name}={value}")
        except LabError:
            pass
    return {name: value}


def read_file(path: str) -> OptionsFile:
    """A user's file. Of a database's directory it is the newest OPTIONS file."""
    place = _place_of(path)
    # Every step of a plan needs the file.
    return _read_once(place, path, place.stat().st_mtime_ns if place.exists() else 0)


def text_of_file(path: str) -> str:
    return read_text(_place_of(path), _LARGEST_CHARACTERS)


def newest_in(folder: Path) -> Path | None:
    files = [path for path in (*folder.glob("OPTIONS"), *folder.glob("OPTIONS-*[0-9]")) if path.is_file()]
    return max(files, key=lambda file: (len(file.name), file.name), default=None)


def _place_of(path: str) -> Path:
    place = user_path(path)
    return (newest_in(place) if place.is_dir() else None) or place


@lru_cache(maxsize=64)
def _read_once(place: Path, path: str, _changed_at: int) -> OptionsFile:
    return read_given(read_text(place, _LARGEST_CHARACTERS), path)


def read_given(text: str, path: str) -> OptionsFile:
    file = parse(text.split("\n"))
    if _is_cut_off(file, text):
        raise LabError(f"{path} ends in the middle of its options, so it was cut off. Copy it again.")
    if not (file.families or file.database):
        raise LabError(f"{path} holds no options. Give the OPTIONS-NNNNNN file from a database's directory.")
    for line_number, line in file.stray_lines:
        raise LabError(f"{path}, line {line_number}: {line!r:.80} is neither a [heading] nor name=value. Correct it.")
    try:
        families = {family: checked(options) for family, options in file.families.items()}
        return file._replace(database=checked(file.database), families=families or {DEFAULT_FAMILY: {}})
    except LabError as error:
        raise LabError(f"{path}: {error}") from None


def _is_cut_off(file: OptionsFile, text: str) -> bool:
    """RocksDB ends a file with the options of the last family's table format, and with a line break."""
    if text.rstrip(" ").endswith("\n"):
        return False
    if not file.families:
        return bool(file.version)
    if len(file.database) < _FEWEST_WRITTEN_BY_ROCKSDB:
        return False
    last = list(file.families.values())[-1]
    is_block_based = last.get("table_factory", "BlockBasedTable") == "BlockBasedTable"
    return is_block_based and any(f"{TABLE}.{name}" not in last for name in _IN_EVERY_TABLE_SECTION)


def file_text(options: Options, version: str, of_database: Collection[str] = ()) -> str:
    """With one column family. `of_database` names further options of the database, such as those of a fork."""
    table_format = options.get("table_factory", "BlockBasedTable")
    table_group = TABLE_FORMATS.get(table_format, TABLE)
    database, family, table = {}, {}, {}
    for name, value in options.items():
        group, _, member = name.partition(".")
        if group == table_group:
            table[member] = value
        elif is_of_database(name) or name in of_database:
            database[name] = value
        elif group not in TABLE_FORMATS.values():
            family[name] = value
    sections = {
        "Version": {"rocksdb_version": version, "options_file_version": "1.1"},
        "DBOptions": nested(database),
        f'CFOptions "{DEFAULT_FAMILY}"': nested(family),
        f'TableOptions/{table_format} "{DEFAULT_FAMILY}"': nested(table),
    }
    lines = []
    for heading, section in sections.items():
        lines += [f"[{heading}]", *(f"{name}={value}" for name, value in section.items()), ""]
    return "\n".join(lines)
