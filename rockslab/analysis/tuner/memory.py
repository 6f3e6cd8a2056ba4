"""Holding memory fixed: the block cache, the memtables, and the indexes and filters outside the cache."""

import re
from collections.abc import Collection

from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, FILTER, NONE, TABLE, Options, number

BUFFER_SIZE, BUFFER_COUNT = "write_buffer_size", "max_write_buffer_number"
BLOCK_SIZE, INDEX_IN_CACHE = f"{TABLE}.block_size", f"{TABLE}.cache_index_and_filter_blocks"

_INDEX_BYTES_FOR_A_BLOCK = 24
_LEAST_SHARE_LEFT = 0.25
_FEWEST_BUFFERS = 2
_GRAIN_BYTES = 64 << 10


class MemoryUse:
    def __init__(self, keys: float, data_bytes: float) -> None:
        self._keys, self._data_bytes = keys, data_bytes

    def bytes_of(self, options: Options) -> float:
        buffer_bytes = number(options, BUFFER_SIZE) * number(options, BUFFER_COUNT)
        return int(options.get(CACHE_CAPACITY, 0)) + buffer_bytes + self._index_bytes(options)

    def _index_bytes(self, options: Options) -> float:
        if options.get(INDEX_IN_CACHE) == "true":
            return 0
        blocks = self._data_bytes / int(options.get(BLOCK_SIZE, 4096))
        return blocks * _INDEX_BYTES_FOR_A_BLOCK + self._keys * filter_bits(options) / 8

    def within(self, original: Options, changed: Options, chosen: Collection[str]) -> Options | None:
        """The changed options, with the excess taken from what is not `chosen`. None if too little can be taken."""
        options, limit = dict(changed), self.bytes_of(original)

        def shrink(name: str, least: float, bytes_of_one: float, grain: int) -> None:
            excess = self.bytes_of(options) - limit
            if excess > 0 and name in options and name not in chosen:
                wanted = int(int(options[name]) - excess / bytes_of_one) // grain * grain
                options[name] = str(min(int(options[name]), max(wanted, round(least))))

        shrink(CACHE_CAPACITY, _LEAST_SHARE_LEFT * int(original.get(CACHE_CAPACITY, 0)), 1, _GRAIN_BYTES)
        fewest = max(_FEWEST_BUFFERS, int(options.get("min_write_buffer_number_to_merge", 1)) + 1)
        shrink(BUFFER_COUNT, fewest, number(options, BUFFER_SIZE), 1)
        least_bytes = _LEAST_SHARE_LEFT * number(original, BUFFER_SIZE)
        shrink(BUFFER_SIZE, least_bytes, number(options, BUFFER_COUNT), _GRAIN_BYTES)
        return options if self.bytes_of(options) <= limit else None


def filter_bits(options: Options) -> float:
    """Many releases leave the usual 10 out of the filter's name."""
    if options.get(FILTER, NONE) == NONE:
        return 0
    bits = re.search(r":(\d+(\.\d+)?)", options[FILTER])
    return float(bits[1]) if bits else 10
