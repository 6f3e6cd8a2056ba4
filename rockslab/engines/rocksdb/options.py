"""The OPTIONS file that RocksDB writes into a database's folder."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated

from rockslab.errors import LabError
from rockslab.request.variables import Text, Variable, Variables
from rockslab.text import read_text, user_path

Sections = dict[str, dict[str, str]]
"""The options under each heading."""

DATABASE, DEFAULT_FAMILY = "[DBOptions]", '[CFOptions "default"]'
GIVEN_FILE = "OPTIONS.given"
"""The copy of a user's file in a step's raw folder."""
PATH_OPTIONS = ("wal_dir", "db_log_dir", "db_paths", "cf_paths")

_LARGEST_GIVEN_CHARACTERS = 4_000_000
_COMPARED_SECTION = re.compile(r'\[(DBOptions|CFOptions|TableOptions/(\w+))(?: "default")?\]')
_OF_THE_HOST = ("wal_dir", "db_log_dir", "db_host_id")
_MOST_COMPARED_OPTIONS = 2000
_MOST_COMPARED_CHARACTERS = 100_000
"""Ten times what the database and its default family take. Other families come after them."""


class OptionsVariables(Variables):
    """For every engine that runs RocksDB with a user's options."""

    options_file: Annotated[
        Text,
        Variable(
            "[An OPTIONS file](workloads.md#an-options-file) on the control node, in place of the scenario's options.",
            for_each_host=True,
            ansible_type="path",
            names_a_file=True,
        ),
    ] = ""


def sections(lines: Iterable[str]) -> Sections:
    by_heading: Sections = {}
    options: dict[str, str] = {}
    for whole_line in lines:
        line = whole_line.partition("#")[0].strip()
        if line.startswith("["):
            options = by_heading.setdefault(line, {})
        elif "=" in line:
            name, _, value = line.partition("=")
            options[name.strip()] = value.strip()
    return by_heading


def read_sections(path: str) -> Sections:
    """Of a user's file."""
    by_heading = sections(read_text(user_path(path), _LARGEST_GIVEN_CHARACTERS).split("\n"))
    for heading in ("[Version]", DATABASE, DEFAULT_FAMILY):
        if heading not in by_heading:
            raise LabError(f"{path} has no {heading} section. Give the OPTIONS-NNNNNN file from a database's folder.")
    return by_heading


def section_lines(heading: str, options: dict[str, str]) -> list[str]:
    return [heading, *(f"{name}={value}" for name, value in options.items())]


def in_force(path: Path) -> dict[str, str]:
    """The options of the database and its default column family, by flat names. Empty if there is no such file."""
    if not path.is_file():
        return {}
    with path.open(encoding="utf-8", errors="replace") as file:
        return _flat_file(file.read(_MOST_COMPARED_CHARACTERS))


@lru_cache(maxsize=64)
def _flat_file(text: str) -> dict[str, str]:
    """Most steps of a run leave the same file."""
    return dict(islice(_flat_options(text), _MOST_COMPARED_OPTIONS))


def _flat_options(text: str) -> Iterator[tuple[str, str]]:
    for heading, options in sections(text.splitlines()).items():
        if not (section := _COMPARED_SECTION.fullmatch(heading)):
            continue
        table_format = section[2]
        for name, value in options.items():
            if name not in _OF_THE_HOST:
                yield from _members(f"{table_format}.{name}" if table_format else name, value)


def _members(name: str, value: str) -> Iterator[tuple[str, str]]:
    """`{a=1;b=2;}` comes in any order, and gains members."""
    if not re.fullmatch(r"\{[^{}]*=[^{}]*\}", value):
        yield name, value
        return
    for member in filter(None, value[1:-1].split(";")):
        member_name, _, member_value = member.partition("=")
        yield f"{name}.{member_name}", member_value
