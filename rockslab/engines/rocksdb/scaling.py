"""How a database shrinks with its data, so that reads still reach files and writes still cause compactions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

_TREE_SHAPE = ("write_buffer_size", "target_file_size_base", "max_bytes_for_level_base")
LIMITS_OF_THE_TREE = (
    "soft_pending_compaction_bytes_limit",
    "hard_pending_compaction_bytes_limit",
    "max_compaction_bytes",
)
SMALLEST_CACHE_BYTES = 8 << 20
_FEWEST_WRITE_BUFFERS = 64
# Below this, the run would time the making of files.
SMALLEST_WRITE_BUFFER_BYTES = 4 << 20


def tree_factor(data_bytes: int, write_buffers_bytes: Iterable[int], scale: float) -> float:
    """One factor for all sizes keeps the tree's shape, and one for all steps keeps a step from reshaping the tree.

    Buffers and files keep their realistic sizes while the data is large enough to fill several levels with them.
    """
    buffer_bytes = max(1, min(write_buffers_bytes))
    wanted_bytes = max(data_bytes / _FEWEST_WRITE_BUFFERS, SMALLEST_WRITE_BUFFER_BYTES)
    return min(1.0, max(scale, wanted_bytes / buffer_bytes))


class _Workload(Protocol):
    """A step of RocksDB's or LevelDB's db_bench."""

    @property
    def entry_bytes(self) -> int: ...

    def number(self, flag: str, /) -> int: ...


def tree_factor_of(loads: Sequence[_Workload], scale: float) -> float:
    data_bytes = max(load.number("num") * load.entry_bytes for load in loads)
    return tree_factor(data_bytes, (load.number("write_buffer_size") for load in loads), scale)


def shrunk_tree(
    size_bytes: Callable[[str], int], factor: float, names: tuple[str, ...] = _TREE_SHAPE
) -> dict[str, int]:
    """Empty where nothing changes."""
    return {name: max(1, round(size_bytes(name) * factor / 4096)) * 4096 for name in names if factor < 1}


def shrunk_cache_bytes(cache_bytes: int, scale: float) -> int:
    return max(SMALLEST_CACHE_BYTES, round(cache_bytes * scale))
