"""How a database shrinks with its data, so that reads still reach files and writes still cause compactions."""

from collections.abc import Callable
from typing import Protocol

_TREE_SHAPE = ("write_buffer_size", "target_file_size_base", "max_bytes_for_level_base")
SMALLEST_CACHE_BYTES = 8 << 20
_FEWEST_WRITE_BUFFERS = 64
# Below this, the run would time the making of files.
_SMALLEST_WRITE_BUFFER_BYTES = 4 << 20


class Loaded(Protocol):
    @property
    def entry_bytes(self) -> int: ...

    def number(self, flag: str) -> int: ...


def tree_scale(load: Loaded, scale: float) -> float:
    return scale_for_data(load.number("num") * load.entry_bytes, load.number("write_buffer_size"), scale)


def scale_for_data(data_bytes: int, write_buffer_bytes: int, scale: float) -> float:
    """Buffers and files keep their realistic sizes while the data is large enough to fill several levels with them."""
    return max(scale, data_bytes / _FEWEST_WRITE_BUFFERS / max(1, write_buffer_bytes))


def tree_factor(write_buffer_bytes: int, scale: float) -> float:
    """One factor for all sizes keeps the tree's shape."""
    return min(1.0, max(scale, _SMALLEST_WRITE_BUFFER_BYTES / max(1, write_buffer_bytes)))


def shrunk_tree(size_bytes: Callable[[str], int], scale: float, names: tuple[str, ...] = _TREE_SHAPE) -> dict[str, int]:
    """Empty where nothing changes."""
    factor = tree_factor(size_bytes("write_buffer_size"), scale)
    return {name: max(1, round(size_bytes(name) * factor / 4096)) * 4096 for name in names if factor < 1}


def shrunk_cache_bytes(cache_bytes: int, scale: float) -> int:
    return max(SMALLEST_CACHE_BYTES, round(cache_bytes * scale))
