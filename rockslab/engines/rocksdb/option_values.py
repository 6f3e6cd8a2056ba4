"""RocksDB's options as a flat mapping, and as the string that people type: `a=1;b={c=2}` has `a` and `b.c`."""

import re
from itertools import groupby

from rockslab import values
from rockslab.engines.rocksdb.option_table import type_of, usual_spelling
from rockslab.errors import LabError
from rockslab.phrases import show_bytes

Options = dict[str, str]

TABLE = "block_based_table_factory"
CACHE = f"{TABLE}.block_cache"
CACHE_CAPACITY = f"{CACHE}.capacity"
FILTER = f"{TABLE}.filter_policy"
PATH_OPTIONS = ("wal_dir", "db_log_dir", "db_paths", "cf_paths")
NONE = "nullptr"
COMPRESSIONS = {
    "none": "kNoCompression",
    "snappy": "kSnappyCompression",
    "zlib": "kZlibCompression",
    "bzip2": "kBZip2Compression",
    "lz4": "kLZ4Compression",
    "lz4hc": "kLZ4HCCompression",
    "xpress": "kXpressCompression",
    "zstd": "kZSTD",
}
"""RocksDB's name for each of db_bench's."""
SLOW_COMPRESSIONS = tuple(COMPRESSIONS[name] for name in ("zlib", "bzip2", "lz4hc", "xpress", "zstd"))
COMPACTION_STYLES = tuple(f"kCompactionStyle{style}" for style in ("Level", "Universal", "FIFO", "None"))

_MAX_CHARACTERS = 20_000
_MAX_DEPTH = 8
_NAME = re.compile(r"[A-Za-z_][\w.]*")
# Ceph writes commas between options, and people also type spaces.
_OTHER_SEPARATOR = re.compile(r"(?<=[^\s,=])[,\s]+(?=[A-Za-z_][\w.]*\s*=|\}|$)")
_TYPED_SIZE = re.compile(r"(?i)\d[\d.,_ ]{0,30}(e\d+|[kmgt]i?b?)|\d+([,_ ]\d{3})+")
_FORMS = {
    "int": (r"-?\d{1,20}", "a whole number"),
    "double": (r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", "a number"),
    "bool": ("true|false", "true or false"),
}
_CHOICES = {
    **dict.fromkeys(("compression", "bottommost_compression", "blob_compression_type"), tuple(COMPRESSIONS.values())),
    "compaction_style": COMPACTION_STYLES,
}
# RocksDB ignores each of these options while one of the others is set.
_HIDDEN_BY = {
    "compression": ("compression_per_level",),
    "max_background_jobs": ("max_background_compactions", "max_background_flushes"),
}
# What RocksDB uses when the options leave it out; the cache had 8 MiB before release 8.2.
_DEFAULTS = {
    "write_buffer_size": 64 << 20,
    "max_write_buffer_number": 2,
    "target_file_size_base": 64 << 20,
    "max_bytes_for_level_base": 256 << 20,
    CACHE_CAPACITY: 32 << 20,
}


def read_options(text: str) -> Options:
    """Of a string that a user typed."""
    if len(text) > _MAX_CHARACTERS:
        raise LabError(f"It has over {_MAX_CHARACTERS:,} characters, the limit. Use options_file.")
    options = checked(split_options(_OTHER_SEPARATOR.sub(";", text)))
    for name in PATH_OPTIONS:
        if name in options:
            raise LabError(
                f"The lab chooses {name}, so that a run stays on the storage that it was given. Leave it out."
            )
    return options


def split_options(text: str) -> Options:
    options: Options = {}
    groups: list[str] = []
    for piece in filter(None, map(str.strip, re.findall(r"[^;{}\n]*\{|[^;{}\n]+|\}", text))):
        if piece == "}" and groups:
            groups.pop()
            continue
        name, equals, value = (part.strip() for part in piece.partition("="))
        if not (equals and _NAME.fullmatch(name)) or "=" in value or ("{" in value and value != "{"):
            raise LabError(f"{piece!r:.80} is no RocksDB option. Write them as name=value;name={{name=value}}.")
        if value != "{":
            options[".".join([*groups, name])] = value
        elif len(groups) < _MAX_DEPTH:
            groups.append(name)
        else:
            raise LabError(f"Its braces nest deeper than {_MAX_DEPTH}, the limit.")
    if groups:
        raise LabError(f"The brace after `{groups[-1]}=` is never closed.")
    return options


def checked(options: Options) -> Options:
    """With each value in the one form in which RocksDB reads it as it was meant."""
    plain = {}
    for typed_name, typed in options.items():
        name = usual_spelling(typed_name)
        try:
            value = _plain_value(name, typed.strip("\"'“”"))
        except LabError as error:
            raise LabError(f"{name}: {error}") from None
        plain[CACHE_CAPACITY if name == CACHE and value.isdigit() else name] = value
    return plain


def _plain_value(name: str, value: str) -> str:
    """RocksDB reads a number up to its first odd character: to it `1.5G`, `1e9` and `1,000` are all 1."""
    kind = type_of(name)
    if kind == "bool" or value.lower() in ("true", "false"):
        value = str(values.truth(value)).lower()
    elif kind == "double" and re.fullmatch(r"\d+,(\d{1,2}|\d{4,})", value):
        value = value.replace(",", ".")  # RocksDB writes numbers in its application's locale.
    elif kind != "double" and _TYPED_SIZE.fullmatch(value):
        # As in RocksDB, 64MB is 64 MiB.
        value = str(values.size_bytes(re.sub("(?i)(?<=[kmgt])b$", "", value)))
    if kind in _FORMS and not re.fullmatch(_FORMS[kind][0], value):
        raise LabError(f"{value!r:.80} is not {_FORMS[kind][1]}.")
    if name in _CHOICES and not re.fullmatch(r"k[A-Z]\w+", value):
        raise LabError(f"{value!r:.80} is not one of RocksDB's names: {', '.join(_CHOICES[name])}.")
    return value


def overlaid(lower: Options, upper: Options) -> Options:
    """`upper` wins, also over the options of `lower` that would hide it."""
    hiding = {other for name in upper for other in _HIDDEN_BY.get(name, ())}
    return {name: value for name, value in lower.items() if name not in hiding} | upper


def write_options(options: Options) -> str:
    return ";".join(f"{name}={value}" for name, value in nested(options).items())


def nested(options: Options) -> Options:
    """With the members of each group in braces, under the group's name."""

    def head(name: str) -> str:
        return name.partition(".")[0]

    by_head = {}
    for group, names in groupby(sorted(options, key=lambda name: name.split(".")), key=head):
        members = {name.partition(".")[2]: options[name] for name in names}
        # A value given for a whole group, beside values within it, is what RocksDB calls the group's `id`.
        named = {name or "id": value for name, value in members.items()}
        by_head[group] = members[""] if list(members) == [""] else f"{{{write_options(named)}}}"
    return by_head


def number(options: Options, name: str) -> int:
    text = options.get(name, "")
    return int(text) if text.isdecimal() else _DEFAULTS[name]


def short_name(name: str) -> str:
    return name.removeprefix(f"{TABLE}.")


def compressions_of(options: Options) -> set[str]:
    """Those of the levels above the last."""
    return set((options.get("compression_per_level") or options.get("compression", "")).split(":"))


def show_option(name: str) -> str:
    return "block_cache" if name == CACHE_CAPACITY else short_name(name)


def show_value(name: str, value: str) -> str:
    is_size = name == CACHE_CAPACITY or re.search("_size(_base)?$|bytes(_for_level_base|_limit|_per_sync)?$", name)
    if is_size and value.isdecimal() and int(value):
        return show_bytes(int(value)).replace(".0 ", " ")
    return "none" if value == NONE else value
