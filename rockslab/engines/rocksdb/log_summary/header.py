"""The options that RocksDB logs when it opens a database, under the names and with the values of an OPTIONS file."""

import re
from functools import lru_cache

from rockslab.engines.rocksdb import option_table
from rockslab.engines.rocksdb.option_values import CACHE, CACHE_CAPACITY, COMPRESSIONS, FILTER, NONE, TABLE, Options
from rockslab.engines.rocksdb.options_file import DEFAULT_FAMILY

CACHE_ADDRESS = f"{CACHE}.address"
"""Families with one address share their cache."""
RATE_LIMITER = "rate_limiter"
"""It is `true` if there is one. No LOG gives its rate."""

_OPTION = re.compile(r"(?P<name>[\w.]+)(?P<level>\[\d+\])? ?: *(?P<value>.*?)\s*$")
_INDENTED = re.compile(r"(?P<name>\w+) ?: +(?P<value>\S+)\s*$")
_NOTHING = re.compile(r"None|nullptr|\(nil\)|(0x)?0+|")
_NUMBERS = {"int": r"-?\d{1,20}", "double": r"-?\d{1,20}(\.\d{1,20})?"}
_CLASS = re.compile(r"[\w.:]{1,80}")
_CLASSES = ("merge_operator", "compaction_filter", "compaction_filter_factory", "table_properties_collectors", FILTER)
_WORDS = ("compaction_style", "compaction_pri", "table_factory")
_COMPRESSED = ("compression", "bottommost_compression", "blob_compression_type")
_INDEX_TYPES = {"0": "kBinarySearch", "2": "kTwoLevelIndexSearch", "3": "kBinarySearchWithFirstKey"}
_OF_AN_OPENING = ("create_if_missing", "create_missing_column_families", "error_if_exists")
_PER_LEVEL = "compression_per_level"
_LONGEST_OPTION, _LONGEST_TABLE_OPTION = 1000, 100


def compression_named(words: str) -> str:
    """The option's value for a LOG's `Snappy` or `NoCompression`. Empty for any other."""
    return COMPRESSIONS.get(words.lower().replace("nocompression", "none"), "")


class Header:
    def __init__(self, known_names: list[str], release: str = "", time: float = 0) -> None:
        """The names are those of the families in their order, for a header that gives none."""
        self.release, self.time = release, time
        self._known_names = known_names or [DEFAULT_FAMILY]
        self.database: Options = {}
        self.named: dict[str, Options] = {}
        self._unnamed: list[Options] = []
        """A rolled LOG, and one above the log level INFO, has the families' options without their names."""
        self._changes: dict[str, Options] = {}
        self._family: Options = {}
        self._awaits_options = False

    def name_family(self, name: str) -> None:
        self._family = self.named[name] = {}
        self._awaits_options = True

    def read_option(self, text: str) -> None:
        """Of the text after `Options.`"""
        name, value, is_of_database = _logged_option(text)
        if name == "comparator" and not self._awaits_options:
            self._family = {}
            self._unnamed.append(self._family)
        self._awaits_options = False
        if name == _PER_LEVEL and name in self._family:
            value = f"{self._family[name]}:{value}"
        if value:
            (self.database if is_of_database else self._family)[name] = value

    def read_table_option(self, line: str) -> None:
        name, value = _logged_table_option(line[-_LONGEST_TABLE_OPTION:])
        if value:
            self._family.setdefault(name, value)  # The capacity of a compressed cache comes later.

    def change(self, family: str | None, line: str) -> None:
        """With one input of SetOptions, or without a family of SetDBOptions."""
        match = _INDENTED.search(line[-_LONGEST_TABLE_OPTION:])
        if match and (value := _kept(match["name"], match["value"])):
            options = self.database if family is None else self._changes.setdefault(family, {})
            options[match["name"]] = value

    def families(self) -> dict[str, Options]:
        return dict(zip(self._known_names, self._unnamed, strict=False)) | self.named

    def options_of(self, family: str) -> Options:
        """With those of the database."""
        return self.database | self.families().get(family, {}) | self._changes.get(family, {})

    def value_of(self, family: str, name: str) -> str:
        return self._changes.get(family, {}).get(name) or self.families().get(family, {}).get(name, "")

    def differs_from(self, earlier: "Header") -> bool:
        for family in self.families().keys() & earlier.families().keys():
            ours, theirs = self.options_of(family), earlier.options_of(family)
            shared = (ours.keys() & theirs.keys()) - {CACHE_ADDRESS, *_OF_AN_OPENING}
            if any(ours[name] != theirs[name] for name in shared):
                return True
        return False


@lru_cache(maxsize=2048)  # The families of a database, and its openings, share most of their lines.
def _logged_option(text: str) -> tuple[str, str, bool]:
    """The name, the value, and whether it is the database's."""
    if not (match := _OPTION.match(text[:_LONGEST_OPTION])):
        return "", "", False
    name, logged = match["name"], match["value"]
    if name == RATE_LIMITER:
        return name, "false" if _NOTHING.fullmatch(logged) else "true", True
    if match["level"]:
        return _PER_LEVEL if name == "compression" else "", compression_named(logged), False
    return name, _kept(name, logged), option_table.is_of_database(name)


@lru_cache(maxsize=2048)
def _logged_table_option(line: str) -> tuple[str, str]:
    if not (match := _INDENTED.search(line)):
        return "", ""
    name, logged = match["name"], match["value"]
    if name == "block_cache":
        return CACHE_ADDRESS, logged
    if name == "capacity":
        return CACHE_CAPACITY, logged if logged.isdecimal() else ""
    return f"{TABLE}.{name}", _kept(f"{TABLE}.{name}", logged)


def _kept(name: str, logged: str) -> str:
    """Empty for a value that is of no use. So no path is ever kept."""
    kind = option_table.type_of(name)
    if name in _COMPRESSED:
        return logged if logged in COMPRESSIONS.values() else compression_named(logged)
    if name == f"{TABLE}.index_type":
        return _INDEX_TYPES.get(logged, "")
    if name in _CLASSES and _NOTHING.fullmatch(logged):
        return NONE
    if name in (*_CLASSES, *_WORDS):
        return ";".join(_CLASS.findall(logged)[:8])
    if kind == "bool":
        return "true" if logged in ("1", "true") else "false"
    return logged if kind in _NUMBERS and re.fullmatch(_NUMBERS[kind], logged) else ""
