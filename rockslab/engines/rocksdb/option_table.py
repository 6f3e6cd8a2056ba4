"""The options that RocksDB's releases accept in an OPTIONS file, from 4.9 on. The rows are in options.tsv."""

import csv
from functools import cache
from pathlib import Path

from rockslab.build.releases import Version, nearest_release, table_row

# The members of these groups depend on the class that the group's `id` names.
_OPEN_GROUPS = (
    *("block_based_table_factory.block_cache", "blob_cache", "memtable_factory", "merge_operator"),
    *("prefix_extractor", "rate_limiter", "compression_manager", "table_properties_collectors"),
)
_FIRST_WITH_VALUE = {
    ("block_based_table_factory.format_version", "5"): (6, 6),
    ("block_based_table_factory.format_version", "6"): (8, 6),
    ("block_based_table_factory.format_version", "7"): (10, 4),
    ("block_based_table_factory.checksum", "kXXH3"): (6, 27),
    ("compaction_pri", "kRoundRobin"): (7, 5),
}


@cache
def _rows() -> dict[str, dict[str, str]]:
    with Path(__file__).with_name("options.tsv").open(encoding="utf-8") as table:
        return {row["option"]: row for row in csv.DictReader(table, delimiter="\t")}


def _row(name: str) -> dict[str, str]:
    group = next((group for group in _OPEN_GROUPS if name.startswith(f"{group}.")), name)
    return _rows().get(group, {})


def option_names() -> list[str]:
    return list(_rows())


def is_known(name: str) -> bool:
    return bool(_row(name))


def type_of(name: str) -> str:
    """`int`, `double`, `bool` or `text`."""
    return _rows().get(name, {}).get("type", "text")


def is_of_database(name: str) -> bool:
    """Any other option is one of a column family."""
    return _row(name).get("of") == "database"


def is_in_release(name: str, value: str, version: Version) -> bool:
    if not (row := _row(name)) or version < _FIRST_WITH_VALUE.get((name, value), ()):
        return False
    return table_row(row["first"]).version <= nearest_release(version).version <= table_row(row["last"]).version


def usual_spelling(name: str) -> str:
    """With RocksDB's own capitals. A name that the table lacks stays as it is."""
    return _names_by_lower_case().get(name.lower(), name)


@cache
def _names_by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in option_names()}
