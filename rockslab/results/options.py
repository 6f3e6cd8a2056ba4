"""The options that were in force in a step, from RocksDB's own OPTIONS file. Equal flags do not make them equal."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rockslab.build.recipe import Build
from rockslab.engines import engine_named
from rockslab.engines.options_file import sections
from rockslab.request.model import DEFAULT_ENGINE

_SECTION = re.compile(r'\[(DBOptions|CFOptions|TableOptions/(\w+))(?: "default")?\]')
_OF_THE_HOST = re.compile(r"wal_dir|db_log_dir|db_host_id")
_MOST_OPTIONS = 2000
_MOST_CHARACTERS = 100_000
"""Ten times what the database and its default family take. Other families come after them."""


def in_force(raw_folder: Path, flags: dict[str, str], build: Build, engine: str = DEFAULT_ENGINE) -> dict[str, str]:
    """Of the default column family. The file leaves out the block cache, so the engine's own defaults are added."""
    path = raw_folder / "OPTIONS"
    if not path.is_file():
        return {}
    with path.open(encoding="utf-8", errors="replace") as file:
        options = _written(file.read(_MOST_CHARACTERS))
    defaults = engine_named(engine).unwritten_options(flags, build)
    own = {name.rpartition(".")[2] for name in options}
    return options | {f"--{name}": value for name, value in defaults.items() if name not in own}


@lru_cache(maxsize=64)
def _written(text: str) -> dict[str, str]:
    """Most steps of a run leave the same file."""
    pairs = (
        pair
        for heading, options in sections(text.splitlines()).items()
        if (section := _SECTION.fullmatch(heading))
        for option, written in options.items()
        if not _OF_THE_HOST.fullmatch(option)
        for pair in _flat(f"{section[2]}.{option}" if section[2] else option, written)
    )
    return dict(islice(pairs, _MOST_OPTIONS))


def _flat(name: str, value: str) -> Iterator[tuple[str, str]]:
    """`{a=1;b=2;}` comes in any order, and gains members."""
    members = value[1:-1].split(";") if re.fullmatch(r"\{[^{}]*=[^{}]*\}", value) else []
    for member in filter(None, members):
        yield f"{name}.{member.partition('=')[0]}", member.partition("=")[2]
    if not members:
        yield name, value
