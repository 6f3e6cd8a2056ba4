"""The shape of the LSM tree before and after a step, and the compaction that is still owed."""

import re
from collections.abc import Sequence
from typing import Any

from rockslab.engines.raw import DRAIN, RawStep
from rockslab.engines.rocksdb import in_force
from rockslab.findings import Finding
from rockslab.findings.problems import Problem

Shape = list[dict[str, int]]
"""By level: `files`, and `size_bytes` to the nearest MiB where that is known. Of the default column family."""
_LEVEL = re.compile(r" *\d{1,3} +(\d+) +(\d+)\s*")
_FILES = re.compile(r'"lsm_state": \[([\d, ]+)\]')


def _printed(raw: RawStep, name: str) -> Shape:
    """By db_bench's `levelstats`."""
    rows = [match for line in raw.lines(name) if (match := _LEVEL.fullmatch(line))]
    return [{"files": int(row[1]), "size_bytes": int(row[2]) << 20} for row in rows]


def _after(raw: RawStep) -> Shape | None:
    """None if the step left the tree as it was. A step that writes is reopened; of any other, only the LOG tells."""
    if printed := _printed(raw, "stdout" if raw.command.until_idle else "count/stdout"):
        return printed
    states = [match[1] for line in raw.lines_with("LOG", ('"lsm_state"',)) if (match := _FILES.search(line))]
    return [{"files": int(count)} for count in states[-1].split(",")] if states else None


def _before(earlier: Sequence[RawStep]) -> Shape | None:
    # One step back is enough unless it changed nothing, and a long series must not read every earlier LOG again.
    reopened = (raw for raw in reversed(earlier) if "count" in raw.command.inspections or raw.command.until_idle)
    for raw in [*reversed(earlier[-2:]), *reopened][:3]:
        if shape := _printed(raw, f"{DRAIN}/stdout") or _after(raw):
            return shape
    return None


def left_unsettled(waiting: RawStep) -> list[Finding]:
    """Of a command that waited for compaction. Only in levelled compaction is it sure what is due."""
    options, shape = in_force.recorded(waiting.folder), _printed(waiting, "stdout")
    if options.get("compaction_style") != "kCompactionStyleLevel" or not shape[1:]:
        return []
    is_due = shape[0]["files"] >= int(options["level0_file_num_compaction_trigger"])
    return [Problem.NOT_SETTLED(files=shape[0]["files"])] if is_due else []


def debt_bytes(shape: Shape, options: dict[str, str]) -> int | None:
    """The bytes above each level's target, and all of level 0 once it is due. Only for levelled compaction."""
    if options.get("compaction_style") != "kCompactionStyleLevel" or not shape or "size_bytes" not in shape[0]:
        return None
    sizes = [level["size_bytes"] for level in shape]
    base, factor = float(options["max_bytes_for_level_base"]), float(options["max_bytes_for_level_multiplier"])
    targets = [base * factor ** (level - 1) for level in range(len(sizes))]
    if options.get("level_compaction_dynamic_level_bytes") == "true":
        largest = max(sizes[1:], default=0)
        targets = [max(base, largest / factor ** (len(sizes) - 1 - level)) for level in range(len(sizes))]
    is_due = shape[0]["files"] >= int(options["level0_file_num_compaction_trigger"])
    excess = sum(max(0.0, size - target) for size, target in zip(sizes[1:-1], targets[1:-1], strict=True))
    return round(excess + (sizes[0] if is_due else 0))


def shapes(raw: RawStep, earlier: Sequence[RawStep], starts_empty: bool) -> tuple[dict[str, float], dict[str, Any]]:
    """Metrics and details. Whatever the raw files do not tell is absent."""
    before = [] if starts_empty else _before(earlier)
    after = _after(raw) or before
    metrics: dict[str, float] = {}
    details = {}
    for moment, shape in (("before", before), ("after", after)):
        if shape is not None:
            metrics[f"level0_files_{moment}"] = shape[0]["files"] if shape else 0
            metrics[f"levels_{moment}"] = sum(level["files"] > 0 for level in shape)
            details[f"tree_{moment}"] = shape
    if "count" in raw.command.inspections and after:
        debt = debt_bytes(after, in_force.recorded(raw.folder))
        if debt is not None:
            metrics["debt_bytes"] = debt
    return metrics, details
