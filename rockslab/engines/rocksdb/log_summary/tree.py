"""The table files of a column family, as far as the LOG has named them."""

from collections import defaultdict, deque
from collections.abc import Iterable
from operator import add
from typing import NamedTuple

_LATE_MERGES = 8
_LATE_SHARE = 0.1
"""Of a level's entries. Earlier merges met a level that held other keys."""


class Tables(NamedTuple):
    """The properties of one table file, or their totals over several."""

    files: float = 0
    file_bytes: float = 0
    data_bytes: float = 0
    index_bytes: float = 0
    filter_bytes: float = 0
    key_bytes: float = 0
    """Before compression, as are the values. Each key has 8 bytes of RocksDB's own."""
    value_bytes: float = 0
    entries: float = 0
    deletions: float = 0
    range_deletions: float = 0
    merges: float = 0

    def plus(self, other: "Tables") -> "Tables":
        return Tables(*map(add, self, other))

    def times(self, factor: float) -> "Tables":
        return Tables(*(figure * factor for figure in self))


def total(parts: Iterable[Tables]) -> Tables:
    return Tables(*map(sum, zip(*parts, strict=True)))


class Tree:
    """A LOG counts the files of each level. It describes only those that were written while it was kept."""

    def __init__(self) -> None:
        self.counts: list[int] | None = None
        """Of files, by level. None if the LOG never gives them."""
        self.first_counts: list[int] | None = None
        self.mean_file_bytes: dict[int, float] = {}
        """By level, from the last dump of statistics."""
        self.written: dict[int, Tables] = defaultdict(Tables)
        """All that has gone to each level."""
        self._live: dict[int, tuple[int, Tables]] = {}
        """By number: the file's level, and the file."""
        self._merges: dict[int, deque[tuple[float, int]]] = defaultdict(lambda: deque(maxlen=_LATE_MERGES))

    def count(self, counts: list[int]) -> None:
        self.counts = counts
        if self.first_counts is None:
            self.first_counts = counts

    def add(self, number: int, level: int, file: Tables) -> None:
        self._live[number] = level, file
        self.written[level] = self.written[level].plus(file)

    def move(self, number: int, level: int) -> None:
        if number in self._live:
            self._live[number] = level, self._live[number][1]

    def merge(self, inputs: list[int], level: int, dropped_entries: int) -> None:
        """A compaction into this level has ended. Its outputs are added apart."""
        coming_down = [
            self._live[number][1] for number in inputs if number in self._live and self._live[number][0] != level
        ]
        if coming_down and all(number in self._live for number in inputs):
            self._merges[level].append((total(coming_down).entries, dropped_entries))
        for number in inputs:
            self.remove(number)

    def replacing_share(self, level: int) -> float | None:
        """Of the entries that came into this level of late, the share that replaced one. None if none came."""
        enough = _LATE_SHARE * self.levels()[level].entries
        came = replaced = 0.0
        for entries, dropped_entries in reversed(self._merges[level]):
            came += entries
            replaced += dropped_entries
            if came >= enough:
                break
        return min(1.0, replaced / came) if came else None

    def remove(self, number: int) -> None:
        self._live.pop(number, None)

    def levels(self) -> list[Tables]:
        """At the end of the LOG."""
        known: dict[int, list[Tables]] = defaultdict(list)
        for level, file in self._live.values():
            known[level].append(file)
        levels = []
        for level, count in enumerate(self.counts or ()):
            described = total(known[level])
            if described.files > count:
                levels.append(described.times(count / described.files))
            else:
                levels.append(described.plus(self._usual_file(level).times(count - described.files)))
        return levels

    @property
    def is_estimated(self) -> bool:
        """The LOG gives no size for some of the files."""
        return not self.mean_file_bytes and sum(self.counts or ()) > len(self._live)

    def first_levels(self) -> list[Tables]:
        """Near the start of the LOG. It is a rough estimate."""
        return [self._usual_file(level).times(count) for level, count in enumerate(self.first_counts or ())]

    def largest_run(self) -> Tables:
        """The largest level, or the largest file of level 0, whose files overlap."""
        of_level0 = [file for level, file in self._live.values() if level == 0]
        return max([*self.levels()[1:], *of_level0], key=lambda run: run.file_bytes, default=Tables())

    def _usual_file(self, level: int) -> Tables:
        """It is like the files that went to the nearest level, and as large as the dump says."""
        sampled = [other for other, written in self.written.items() if written.file_bytes]
        if not sampled:
            return Tables(files=1, file_bytes=self.mean_file_bytes.get(level, 0))
        sample = self.written[min(sampled, key=lambda other: abs(other - level))]
        file_bytes = self.mean_file_bytes.get(level, sample.file_bytes / sample.files)
        return sample.times(file_bytes / sample.file_bytes)._replace(files=1)
