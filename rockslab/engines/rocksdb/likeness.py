"""How like its original the copy of a column family is. The same reader takes the figures from both LOGs."""

from math import isclose
from typing import Any

from rockslab.engines.raw import ORIGINAL, RawStep
from rockslab.engines.rocksdb.log_summary.files import log_of_step
from rockslab.engines.rocksdb.log_summary.model import NOTABLE_STALL_SHARE, ColumnFamily, LogSummary
from rockslab.request.model import TreeFigures

LIKENESS = "likeness"
"""The key in `Reading.details`."""
TOLERANCE = 0.2


def figures_in(log: LogSummary, family: ColumnFamily) -> TreeFigures:
    return TreeFigures(
        write_amp=round(family.logged_write_amp or 0, 2),
        size_bytes=round(family.size_bytes),
        levels=sum(level.files > 0 for level in family.levels[1:]),
        compression_ratio=round(family.compression_ratio or 1, 3),
        stall_share=round(log.logged_stall_share, 4),
    )


def likeness(raw: RawStep) -> dict[str, Any]:
    """For `Reading.details`. It is empty if the step has not flushed."""
    log = log_of_step(raw.folder)
    if not (log and log.busiest and log.flushes):
        return {}
    original, copy = TreeFigures(**raw.command.expect[ORIGINAL]), figures_in(log, log.busiest)
    unlike = [
        name for name in TreeFigures.model_fields if not _agree(name, getattr(original, name), getattr(copy, name))
    ]
    return {LIKENESS: {"original": original.plain(), "copy": copy.plain(), "unlike": unlike}}


def _agree(name: str, original: float, copy: float) -> bool:
    """How long writes stall depends on the host, so it counts only whether they do."""
    if name == "stall_share":
        is_clear = max(original, copy) >= 2 * NOTABLE_STALL_SHARE and min(original, copy) < NOTABLE_STALL_SHARE / 2
        return not is_clear
    if name == "levels":
        return abs(original - copy) <= 1
    return isclose(copy, original, rel_tol=0, abs_tol=TOLERANCE * original)
