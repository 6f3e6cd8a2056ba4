"""perf_level is the position of a meaning in a list that grew, so one number means different things."""

from rockslab.build.releases import Version

MEANINGS = ("off", "counts", "counts and waits", "times without mutexes", "CPU times", "everything")
# The number for each meaning, from each release on. None where the release lacks that meaning.
_NUMBERS: dict[Version, tuple[int | None, ...]] = {
    (0,): (0, 1, None, None, None, 2),
    (4, 5): (0, 1, None, 2, None, 3),
    (4, 11): (1, 2, None, 3, None, 4),
    (6, 0): (1, 2, None, 3, 4, 5),
    (9, 1): (1, 2, 3, 4, 5, 6),
}


def _numbers(version: Version) -> tuple[int | None, ...]:
    return _NUMBERS[max(since for since in _NUMBERS if since <= version)]


def meaning(number: int, version: Version) -> str | None:
    """0 is taken as off on every release, though it aborts from 4.11."""
    numbers = _numbers(version)
    return "off" if number == 0 else MEANINGS[numbers.index(number)] if number in numbers else None


def number(wanted: str, version: Version) -> int:
    """The lowest level that measures at least what is wanted."""
    return next(level for level in _numbers(version)[MEANINGS.index(wanted) :] if level is not None)
