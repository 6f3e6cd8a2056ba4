"""The fio options that a scenario or `flags` may set. None of them names a file or runs a program."""

from collections.abc import Callable

from rockslab import values
from rockslab.errors import LabError, unknown

PATTERNS = ("read", "write", "rw", "randread", "randwrite", "randrw")
QUEUED_ENGINES = ("libaio", "io_uring")


def _block(text: str) -> int:
    if (size := values.within(values.size_bytes, 512, 64 << 20)(text)) & (size - 1):
        raise LabError(f"{size} bytes is not a power of two. Write a size such as 4K or 1M.")
    return size


# Sizes become bytes here, because fio reads `KiB` as 1000 and `KB` as 1024.
_OPTIONS: dict[str, Callable[[str], object]] = {
    "rw": values.choice("pattern", PATTERNS),
    "rwmixread": values.within(values.count, 1, 99),
    "bs": _block,
    "size": values.within(values.size_bytes, 1 << 20, 1 << 50),
    "ioengine": values.choice("ioengine", (*QUEUED_ENGINES, "psync")),
    "iodepth": values.within(values.count, 1, 4096),
    "numjobs": values.within(values.count, 1, 1024),
    "direct": lambda text: int(values.truth(text)),
    "fsync": values.count,
    "fdatasync": values.count,
    "runtime": values.within(values.seconds, 1, 30 * 86400),
    "ramp_time": values.within(values.seconds, 0, 86400),
}


def normalise(flags: dict[str, str]) -> dict[str, str]:
    normal = {}
    for name, text in flags.items():
        if name not in _OPTIONS:
            raise unknown("fio flag in the lab called", name, _OPTIONS)
        try:
            normal[name] = str(_OPTIONS[name](text))
        except LabError as error:
            raise LabError(f"The flag {name}: {error}") from None
    return normal


def syncs(flags: dict[str, str]) -> bool:
    return any(int(flags.get(name, 0)) for name in ("fsync", "fdatasync"))
