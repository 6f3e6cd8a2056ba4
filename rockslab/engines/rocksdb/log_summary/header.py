"""The options that RocksDB logs when it opens a database, under the names and with the values of an OPTIONS file."""

import re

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
_NUMBER = re.compile(r"-?\d{1,20}(\.\d{1,20})?")
_CLASS = re.compile(r"[\w.:]{1,80}")
_CLASSES = ("merge_operator", "compaction_filter", "compaction_filter_factory", "table_properties_collectors", FILTER)
_WORDS = ("compaction_style", "compaction_pri", "table_factory")
_COMPRESSED = ("compression", "bottommost_compression", "blob_compression_type")
_INDEX_TYPES = {"0": "kBinarySearch", "2": "kTwoLevelIndexSearch", "3": "kBinarySearchWithFirstKey"}
_OF_AN_OPENING = ("create_if_missing", "create_missing_column_families", "error_if_exists")
_OF_THE_CACHE = {"capacity": CACHE_CAPACITY, "block_cache": CACHE_ADDRESS}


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
        if not (match := _OPTION.match(text)):
            return
        name, value = match["name"], match["value"]
        if name == "comparator" and not self._awaits_options:
            self._family = {}
            self._unnamed.append(self._family)
        self._awaits_options = False
        if name == RATE_LIMITER:
            self.database[name] = "false" if _NOTHING.fullmatch(value) else "true"
        elif name == "compression" and match["level"]:
            levels = [self._family.get("compression_per_level"), compression_named(value)]
            self._family["compression_per_level"] = ":".join(filter(None, levels))
        elif not match["level"]:
            _keep(self.database if option_table.is_of_database(name) else self._family, name, value)

    def read_table_option(self, line: str) -> None:
        if not (match := _INDENTED.search(line)):
            return
        name, value = match["name"], match["value"]
        if name not in _OF_THE_CACHE:
            _keep(self._family, f"{TABLE}.{name}", value)
        elif name != "capacity" or value.isdecimal():
            self._family.setdefault(_OF_THE_CACHE[name], value)  # Those of a compressed cache follow.

    def change(self, family: str | None, line: str) -> None:
        """With one input of SetOptions, or without a family of SetDBOptions."""
        if match := _INDENTED.search(line):
            options = self.database if family is None else self._changes.setdefault(family, {})
            _keep(options, match["name"], match["value"])

    def families(self) -> dict[str, Options]:
        return dict(zip(self._known_names, self._unnamed, strict=False)) | self.named

    def options_of(self, family: str) -> Options:
        """With those of the database."""
        return self.database | self.families().get(family, {}) | self._changes.get(family, {})

    def differs_from(self, earlier: "Header") -> bool:
        for family in self.families().keys() & earlier.families().keys():
            ours, theirs = self.options_of(family), earlier.options_of(family)
            shared = (ours.keys() & theirs.keys()) - {CACHE_ADDRESS, *_OF_AN_OPENING}
            if any(ours[name] != theirs[name] for name in shared):
                return True
        return False


def _keep(options: Options, name: str, logged: str) -> None:
    """Paths and addresses are never kept."""
    kind = option_table.type_of(name)
    value = ""
    if name in _COMPRESSED:
        value = logged if logged in COMPRESSIONS.values() else compression_named(logged)
    elif name == f"{TABLE}.index_type":
        value = _INDEX_TYPES.get(logged, "")
    elif name in _CLASSES and _NOTHING.fullmatch(logged):
        value = NONE
    elif name in (*_CLASSES, *_WORDS):
        value = ";".join(_CLASS.findall(logged)[:8])
    elif kind == "bool":
        value = "true" if logged in ("1", "true") else "false"
    elif kind in ("int", "double") and _NUMBER.fullmatch(logged):
        value = logged
    if value:
        options[name] = value
