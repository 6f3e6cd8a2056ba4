"""The totals that reading a LOG gathers. Times are in seconds on the LOG's own clock."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rockslab.engines.rocksdb.log_summary.activity import LoggedActivity
from rockslab.engines.rocksdb.log_summary.tree import Tables, Tree, total
from rockslab.engines.rocksdb.option_values import Options, number
from rockslab.engines.rocksdb.stall_causes import StallCause

INTERNAL_KEY_BYTES = 8
NOTABLE_STALL_SHARE = 0.02

_MOST_FILLS = 1000
_USUAL_LEVEL0_FILES = 4
# A stall that begins so soon after another has only been decided again.
_SAME_STALL_SECONDS = 0.05


@dataclass
class Occurrences:
    count: int = 0
    first: float = 0
    last: float = 0
    amount: float = 0

    def add(self, time: float, amount: float = 0) -> None:
        self.amount += amount
        self.first = self.first if self.count else time
        self.last = time
        self.count += 1


@dataclass
class Stalls(Occurrences):
    """Those of one family that have one cause. The count is that of their lines."""

    stops: int = 0
    seconds: float = 0
    longest_seconds: float = 0
    longest_began: float = 0
    _began: float = 0
    _ended: float = 0

    def add_span(self, start: float, end: float) -> None:
        if abs(start - self._ended) > _SAME_STALL_SECONDS:
            self._began = start
        self._ended = self.last = end
        self.seconds += end - start
        if end - self._began > self.longest_seconds:
            self.longest_seconds, self.longest_began = end - self._began, self._began


@dataclass
class Jobs:
    """A family's flushes, or its compactions."""

    finished: int = 0
    written_bytes: float = 0
    seconds: float = 0
    cpu_seconds: float = 0
    """It is 0 where the release does not log it."""

    @property
    def cpu_share(self) -> float | None:
        return self.cpu_seconds / self.seconds if self.cpu_seconds and self.seconds else None


class Fill(NamedTuple):
    """The time from one flush of a family to its next."""

    entries: int
    seconds: float
    stalled_seconds: float


@dataclass
class Memtables:
    """What the application wrote to a family, by the memtables that were flushed."""

    flushes: Occurrences = field(default_factory=Occurrences)
    entries: int = 0
    deletes: int = 0
    data_bytes: int = 0
    memory_bytes: int = 0
    largest_bytes: int = 0
    """Of memory."""
    early: dict[str, Occurrences] = field(default_factory=lambda: defaultdict(Occurrences))
    """The flushes of a nearly empty memtable, by RocksDB's reason. Their amounts are bytes."""
    fills: deque[Fill] = field(default_factory=lambda: deque(maxlen=_MOST_FILLS))


@dataclass
class FamilyDump:
    """From the last dump of statistics that has the family."""

    write_amp: float = 0
    stall_counts: Counter[str] = field(default_factory=Counter)
    cache_fill: float = 0
    """The share of the block cache that is in use."""
    blob_bytes: float = 0
    blob_space_amp: float = 0


@dataclass
class Dump:
    """The database's totals since it was opened."""

    time: float = 0
    uptime_seconds: float = 0
    writes: float = 0
    keys: float = 0
    commit_groups: float = 0
    wal_writes: float = 0
    syncs: float = 0
    stall_share: float = 0
    memory_stops: int = 0
    """The stops for the write buffer manager, which have no line of their own."""


@dataclass
class ColumnFamily:
    name: str
    options: Options = field(default_factory=dict)
    """With those of the database. It is empty if neither the LOG nor an OPTIONS file gives them."""
    memtables: Memtables = field(default_factory=Memtables)
    flushed: Tables = field(default_factory=Tables)
    flushed_blob_bytes: int = 0
    blob_files: dict[int, int] = field(default_factory=dict)
    """The bytes of each live one, by its number."""
    flushes: Jobs = field(default_factory=Jobs)
    compactions: Jobs = field(default_factory=Jobs)
    """Their bytes and times leave out any that began before the first flush, since those pay for earlier writes."""
    out_of_level0: Jobs = field(default_factory=Jobs)
    compaction_reasons: Counter[str] = field(default_factory=Counter)
    compressions: dict[int, str] = field(default_factory=dict)
    """By level, as the events give them."""
    created_bytes: float = 0
    moved_bytes: float = 0
    dropped_entries: int = 0
    score: float = 0
    """The highest of its levels, at the end."""
    is_compacting: bool = False
    """Its last compaction has not ended, or was broken off."""
    tree: Tree = field(default_factory=Tree)
    stalls: dict[StallCause, Stalls] = field(default_factory=lambda: defaultdict(Stalls))
    dump: FamilyDump = field(default_factory=FamilyDump)

    @cached_property
    def levels(self) -> list[Tables]:
        return self.tree.levels()

    @cached_property
    def stored(self) -> Tables:
        return total(self.levels)

    @property
    def size_bytes(self) -> float:
        return self.stored.file_bytes + max(sum(self.blob_files.values()), self.dump.blob_bytes)

    @property
    def owes_compaction(self) -> bool:
        """The score leaves out the files that are being compacted."""
        return self.score >= 1 or self.is_compacting

    @property
    def style(self) -> str:
        """Without the options, the reasons for its compactions tell."""
        for style in ("Universal", "FIFO"):
            if any(reason.startswith(style) for reason in self.compaction_reasons):
                return f"kCompactionStyle{style}"
        return self.options.get("compaction_style", "kCompactionStyleLevel")

    @property
    def mean_flush_bytes(self) -> float:
        return self.flushed.file_bytes / self.flushed.files if self.flushed.files else 0

    @property
    def usual_debt_bytes(self) -> float:
        """What one ordinary compaction out of level 0 reads."""
        level1_bytes = number(self.options, "max_bytes_for_level_base") if self.style == "kCompactionStyleLevel" else 0
        return _USUAL_LEVEL0_FILES * self.mean_flush_bytes + level1_bytes

    @property
    def space_amp(self) -> float | None:
        """An estimate: of the entries outside the largest level, only those that add a key are live."""
        largest = self.tree.largest_run()
        replacing = self.tree.replacing_share(self.levels.index(largest)) if largest in self.levels else None
        adding = self.growth if replacing is None else 1 - replacing
        if adding is None or not 0 < largest.entries <= self.stored.entries:
            return None
        live_entries = largest.entries + max(0.0, adding) * (self.stored.entries - largest.entries)
        return max(1.0, self.stored.file_bytes / (live_entries * largest.file_bytes / largest.entries))

    @property
    def logged_write_amp(self) -> float | None:
        """By the events: the bytes of flushes and compactions, over those of the flushes."""
        flushed_bytes = self.flushes.written_bytes
        return 1 + self.compactions.written_bytes / flushed_bytes if flushed_bytes else None

    @property
    def compression_ratio(self) -> float | None:
        """The stored share of the keys and values."""
        raw_bytes = self.stored.key_bytes + self.stored.value_bytes
        return self.stored.data_bytes / raw_bytes if raw_bytes else None

    @property
    def growth(self) -> float | None:
        """The keys that the family gains for each flushed entry: 1 for new keys, 0 for overwrites, -1 for deletes.

        Only an entry that has reached the largest level has met the older versions of its key. So those that the
        levels above it have gained do not count. None if too few are left.
        """
        upper_now = self.stored.entries - self.tree.largest_run().entries
        settled = self.flushed.entries - upper_now + self.first_upper_entries
        if settled <= 0.1 * self.flushed.entries:
            return None
        return max(-1.0, 1 - self.dropped_entries / settled)

    @property
    def first_entries(self) -> float:
        """Those in its files when the LOG began."""
        return max(0.0, self.stored.entries - self.flushed.entries + self.dropped_entries)

    @property
    def first_upper_entries(self) -> float:
        """Of the first entries, those outside the largest level."""
        sizes = [level.file_bytes for level in self.tree.first_levels()]
        return self.first_entries * (1 - max(sizes) / sum(sizes)) if sum(sizes) else 0


@dataclass
class LogSummary:
    release: str = ""
    first: float | None = None
    last: float = 0
    closed_seconds: float = 0
    """Between the openings of the database."""
    families: dict[str, ColumnFamily] = field(default_factory=dict)
    flushes: int = 0
    compactions: int = 0
    stalled_seconds: float = 0
    """In which any family held writes back."""
    busy_seconds: float = 0
    """In which any flush or compaction ran."""
    dumps: int = 0
    dump: Dump = field(default_factory=Dump)
    """The last."""
    statistics: dict[str, int] = field(default_factory=dict)
    """RocksDB's counters. It is empty unless the application has switched them on."""
    errors: dict[str, Occurrences] = field(default_factory=lambda: defaultdict(Occurrences))
    """Of background work, by their cause in words."""
    full_wal_lines: int = 0
    activity: LoggedActivity = field(default_factory=LoggedActivity)
    has_info_lines: bool = False
    """Above the log level INFO, RocksDB logs no flush, compaction or dump."""
    options_changed: float | None = None
    """When the database was last opened with other options. The summary is of one side of that moment."""

    def family(self, name: str) -> ColumnFamily:
        if name not in self.families:
            self.families[name] = ColumnFamily(name)
        return self.families[name]

    def begun_again(self, time: float) -> "LogSummary":
        """With only the state of the database."""
        fresh = LogSummary(first=time, last=self.last, dump=self.dump, has_info_lines=True, options_changed=time)
        fresh.activity.start, fresh.statistics = time, self.statistics
        for name, family in self.families.items():
            family.tree.first_counts = family.tree.counts
            fresh.families[name] = ColumnFamily(name, tree=family.tree, dump=family.dump, blob_files=family.blob_files)
        return fresh

    @property
    def seconds(self) -> float:
        """In which the database was open."""
        return max(0.0, self.last - self.first - self.closed_seconds) if self.first is not None else 0

    @property
    def lookups(self) -> int:
        """Since the database was opened. Like `reads`, it is 0 without statistics."""
        return sum(self.statistics.get(name, 0) for name in ("number.keys.read", "number.multiget.keys.read"))

    @property
    def reads(self) -> int:
        return self.lookups + self.statistics.get("number.db.seek", 0)

    @property
    def busiest(self) -> ColumnFamily | None:
        writing = [family for family in self.families.values() if family.created_bytes]
        return max(writing, key=lambda family: family.created_bytes, default=None)

    @property
    def dump_covers_the_work(self) -> bool:
        """A LOG of under ten minutes has only the dump of its first moments."""
        return self.dump.uptime_seconds >= max(1, self.seconds / 2)

    @property
    def logged_stall_share(self) -> float:
        """By the lines: the share of the time in which writes were stopped or slowed."""
        return min(1.0, self.stalled_seconds / self.seconds) if self.seconds else 0

    @property
    def stall_share(self) -> float | None:
        """RocksDB's own figure where there is one. That counts only the time in which writers waited."""
        if self.dump_covers_the_work:
            return self.dump.stall_share
        return self.logged_stall_share if self.flushes or self.stalled_seconds else None

    def write_amp(self, family: ColumnFamily) -> float | None:
        """RocksDB's own figure where there is one."""
        if self.dump_covers_the_work and family.dump.write_amp:
            return family.dump.write_amp
        return family.logged_write_amp
