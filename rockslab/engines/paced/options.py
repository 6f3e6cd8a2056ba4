"""The driver's options, from a string or an OPTIONS file, as a flat mapping: `a=1;b={c=2}` has `a` and `b.c`."""

import re
from itertools import groupby
from typing import NamedTuple

from rockslab import values
from rockslab.engines.rocksdb.options import DEFAULT_FAMILY, PATH_OPTIONS, read_sections, section_lines
from rockslab.errors import LabError

Options = dict[str, str]

TABLE = "block_based_table_factory"
CACHE = f"{TABLE}.block_cache"
CACHE_CAPACITY = f"{CACHE}.capacity"

_MAX_CHARACTERS = 20_000
_MAX_DEPTH = 8
_NAME = re.compile(r"[A-Za-z_][\w.]*")
_TYPED_SIZE = re.compile(r"(?i)\d[\d.,_ ]{0,30}(e\d+|[kmgt]i?b?)|\d+([,_ ]\d{3})+")
# What RocksDB uses when the options leave it out; the cache had 8 MiB before release 8.2.
_DEFAULTS = {
    "write_buffer_size": 64 << 20,
    "max_write_buffer_number": 2,
    "target_file_size_base": 64 << 20,
    "max_bytes_for_level_base": 256 << 20,
    CACHE_CAPACITY: 32 << 20,
}


def read_options(text: str) -> Options:
    if len(text) > _MAX_CHARACTERS:
        raise LabError(f"It has over {_MAX_CHARACTERS:,} characters, the limit. Use options_file.")
    options: Options = {}
    groups: list[str] = []
    for piece in filter(None, map(str.strip, re.findall(r"[^;{}\n]*\{|[^;{}\n]+|\}", text))):
        if piece == "}" and groups:
            groups.pop()
            continue
        name, equals, value = (part.strip() for part in piece.partition("="))
        if not (equals and _NAME.fullmatch(name)) or "=" in value or ("{" in value and value != "{"):
            raise LabError(f"{piece!r} is no RocksDB option. Write them as name=value;name={{name=value}}.")
        if value != "{":
            options |= _option(".".join([*groups, name]), value)
        elif len(groups) < _MAX_DEPTH:
            groups.append(name)
        else:
            raise LabError(f"Its braces nest deeper than {_MAX_DEPTH}, the limit.")
    if groups:
        raise LabError(f"The brace after `{groups[-1]}=` is never closed.")
    return options


def _option(name: str, value: str) -> Options:
    if name in PATH_OPTIONS:
        raise LabError(f"The lab chooses {name}, so that a run stays on the storage that it was given. Leave it out.")
    value = plain_value(name, value)
    return {CACHE_CAPACITY if name == CACHE and value.isdigit() else name: value}


def plain_value(name: str, value: str) -> str:
    """RocksDB reads a number up to its first odd character: to it `1.5G`, `1e9` and `1,000` are all 1."""
    if value.lower() in ("true", "false"):
        return value.lower()
    if not _TYPED_SIZE.fullmatch(value):
        return value
    try:
        # As in RocksDB, 64MB is 64 MiB.
        return str(values.size_bytes(re.sub("(?i)(?<=[kmgt])b$", "", value)))
    except LabError as error:
        raise LabError(f"{name}: {error}") from None


def write_options(options: Options) -> str:
    def head(name: str) -> str:
        return name.partition(".")[0]

    parts = []
    for group, names in groupby(sorted(options), key=head):
        inner = {name.partition(".")[2]: options[name] for name in names}
        parts.append(f"{group}={inner['']}" if list(inner) == [""] else f"{group}={{{write_options(_named(inner))}}}")
    return ";".join(parts)


def _named(group: Options) -> Options:
    """A value given for a whole group, beside values within it, is what RocksDB calls the group's `id`."""
    return {name or "id": value for name, value in group.items()}


def number(options: Options, name: str) -> int:
    text = options.get(name, "")
    return int(text) if text.isdecimal() else _DEFAULTS[name]


_SECTIONS = {DEFAULT_FAMILY: "", '[TableOptions/BlockBasedTable "default"]': f"{TABLE}."}


class OptionsFile(NamedTuple):
    text: str
    default_family: Options

    @property
    def uses_block_cache(self) -> bool:
        blocks = any(name.startswith(TABLE) for name in self.default_family)
        return blocks and self.default_family.get(f"{TABLE}.no_block_cache") != "true"


def read_options_file(path: str) -> OptionsFile:
    by_heading = read_sections(path)
    options = {}
    for heading, prefix in _SECTIONS.items():
        for name, value in by_heading.get(heading, {}).items():
            options[prefix + name] = plain_value(name, value)
    lines = []
    for heading, section in by_heading.items():
        lines += section_lines(heading, section)
    return OptionsFile("\n".join(lines) + "\n", options)
