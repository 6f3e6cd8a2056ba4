"""How RocksDB's options shrink with the data, so that reads still reach files and writes still cause compactions."""

from rockslab.engines.paced.options import CACHE_CAPACITY, Options, number

_SMALLEST_WRITE_BUFFER = 4 << 20
_SMALLEST_CACHE = 8 << 20
_LSM_SHAPE = ("write_buffer_size", "target_file_size_base", "max_bytes_for_level_base")


def scaled_options(options: Options, scale: float) -> Options:
    """Only those that change."""
    if scale >= 1:
        return {}
    # One factor keeps the tree's shape. Below the smallest buffer, the run would time the making of files.
    factor = max(scale, _SMALLEST_WRITE_BUFFER / max(1, number(options, "write_buffer_size")))
    scaled = {name: max(1, round(number(options, name) * factor / 4096)) * 4096 for name in _LSM_SHAPE if factor < 1}
    if CACHE_CAPACITY in options and (cache := number(options, CACHE_CAPACITY)) > _SMALLEST_CACHE:
        scaled[CACHE_CAPACITY] = max(_SMALLEST_CACHE, round(cache * scale))
    return {name: str(value) for name, value in scaled.items()}
