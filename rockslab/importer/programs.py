"""How a paste names the programs that the importer knows."""

import re

from rockslab.importer.words import as_written, unknowns

PROGRAM, SCRIPT = "db_bench", "benchmark.sh"
CALL = re.compile(rf"""db_bench[^\s/`]{{0,80}}\s+["']?(?:--?[A-Za-z]|\$|\\$)|{re.escape(SCRIPT)}["']?\s+["$a-z\\]""")
"""Text that may hold a call."""


def is_db_bench(word: str) -> bool:
    """It may be renamed, as `db_bench.old` is, or be a variable that the paste does not set, as `$DB_BENCH` is."""
    name = as_written(word).rpartition("/")[2]
    if unknowns(word) and re.fullmatch(r"(?i)\$\{?(db_?)?bench\w*\}?", name):
        return True
    return not word.startswith("-") and re.fullmatch(r"[^\s=]*db_bench[^\s=,:]*", name) is not None


def is_script(word: str) -> bool:
    return word.rpartition("/")[2] == SCRIPT
