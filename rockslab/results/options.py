"""The options that were in force in a step, from RocksDB's own OPTIONS file. Equal flags do not make them equal."""

import re
from collections.abc import Iterator
from pathlib import Path

from rockslab.build.recipe import Build
from rockslab.engines.db_bench.program import drifted_defaults

_SECTION = re.compile(r'\[(DBOptions|CFOptions|TableOptions/(\w+))(?: "default")?\]')
_OF_THE_HOST = re.compile(r"wal_dir|db_log_dir|db_host_id")
_MOST_OPTIONS = 2000


def in_force(raw_folder: Path, flags: dict[str, str], build: Build) -> dict[str, str]:
    """Of the default column family. The file leaves out the block cache, so db_bench's own defaults are added."""
    path = raw_folder / "OPTIONS"
    if not path.is_file():
        return {}
    options, prefix = dict[str, str](), None
    with path.open(encoding="utf-8", errors="replace") as lines:
        for line in map(str.strip, lines):
            if line.startswith("["):
                section = _SECTION.fullmatch(line)
                prefix = section and (f"{section[2]}." if section[2] else "")
            elif prefix is not None and "=" in line and not line.startswith("#") and len(options) < _MOST_OPTIONS:
                name, _, value = line.partition("=")
                options |= {} if _OF_THE_HOST.fullmatch(name) else dict(_flat(prefix + name, value))
    described = (line.split() for line in build.facts.get("flag", "").splitlines())
    defaults = {words[0]: words[2] for words in described if len(words) == 3 and words[0] in drifted_defaults()}
    own = {name.rpartition(".")[2] for name in options}
    return options | {f"--{name}": value for name, value in defaults.items() if name not in flags and name not in own}


def _flat(name: str, value: str) -> Iterator[tuple[str, str]]:
    """`{a=1;b=2;}` comes in any order, and gains members."""
    members = value[1:-1].split(";") if re.fullmatch(r"\{[^{}]*=[^{}]*\}", value) else []
    for member in filter(None, members):
        yield f"{name}.{member.partition('=')[0]}", member.partition("=")[2]
    if not members:
        yield name, value
