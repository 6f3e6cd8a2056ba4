"""The writes that a column family took, worked out from its LOG."""

from math import exp, expm1, log1p
from statistics import median, quantiles
from typing import NamedTuple

from rockslab.engines.rocksdb.log_summary.model import NOTABLE_STALL_SHARE, ColumnFamily, LogSummary

# After this many, the writes have reached every level, and more would only repeat what happened.
_MOST_TREES_WRITTEN = 4
_FEWEST_MEMTABLES = 60
_SKEW_MARGIN = 0.05


class LoggedWrites(NamedTuple):
    """Counts are of entries: keys with their values, and deletions."""

    first_keys: float
    """The live keys before the writes."""
    first_overwrites: float
    """The old versions that the tree then held."""
    entries: float
    insert_share: float
    delete_share: float
    """The rest overwrites keys."""
    is_growth_known: bool
    is_ordered: bool
    entries_per_sec: float
    """The mean while the application wrote."""
    wanted_per_sec: float
    """What it would have written without stalls. It is 0 if the stalls never let that show."""
    was_held_up: bool
    memtable_entries: float
    flushed_share: float
    """A flush keeps only the newest entry of each key."""

    @property
    def overwrite_share(self) -> float:
        return 1 - self.insert_share - self.delete_share

    @property
    def last_keys(self) -> float:
        return max(1.0, self.first_keys + (self.insert_share - self.delete_share) * self.entries)

    def zipf_exponent(self, keys: float) -> float | None:
        """Of overwrites among these keys that repeat as often within a memtable. None if uniform ones do."""
        draws = self.overwrite_share * self.memtable_entries
        repeats = (1 - self.flushed_share) * self.memtable_entries
        mean_keys = max(1.0, (self.first_keys + self.last_keys) / 2)
        uniform_repeats = draws + mean_keys * expm1(-draws / mean_keys)
        if repeats <= uniform_repeats + _SKEW_MARGIN * self.memtable_entries or not draws:
            return None
        low, high = 0.1, 4.0
        while high - low > 0.005:
            middle = (low + high) / 2
            low, high = (middle, high) if draws - _distinct(draws, keys, middle) < repeats else (low, middle)
        return round(low, 2)


def _distinct(draws: float, keys: float, exponent: float) -> float:
    """The expected number of keys that Zipfian draws hit. Ranks are taken in groups that grow by a tenth."""
    groups, rank = [], 1.0
    while rank <= keys:
        size = min(max(1, rank // 10), keys - rank + 1)
        groups.append((size, (rank + (size - 1) / 2) ** -exponent))
        rank += size
    whole = sum(size * weight for size, weight in groups)
    return sum(size * (1 - exp(draws * log1p(-min(weight / whole, 0.999999)))) for size, weight in groups)


def logged_writes(log: LogSummary, family: ColumnFamily) -> LoggedWrites:
    memtables, stored = family.memtables, family.stored
    flushed_share = min(1.0, family.flushed.entries / memtables.entries)
    growth = family.growth
    if growth is None:
        growth = 1 - family.dropped_entries / family.flushed.entries
    delete_share = memtables.deletes / memtables.entries
    insert_share = min(max(0.0, growth * flushed_share + delete_share), 1 - delete_share)
    memtable_entries = memtables.entries / memtables.flushes.count

    entries: float = memtables.entries
    first_entries, upper_entries = family.first_entries, family.first_upper_entries
    most_entries = max(_MOST_TREES_WRITTEN * stored.entries / flushed_share, _FEWEST_MEMTABLES * memtable_entries)
    if entries > 2 * most_entries:  # Only the end of the LOG is copied.
        entries = most_entries
        first_entries = max(0.0, stored.entries - (insert_share - delete_share) * entries)
        upper_entries = first_entries * (1 - family.tree.largest_run().entries / (stored.entries or 1))
    first_overwrites = (1 - max(0.0, growth)) * upper_entries

    was_held_up = log.logged_stall_share >= NOTABLE_STALL_SHARE
    entries_per_sec = _usual_rate(log, family)
    moves_most = family.moved_bytes > family.flushes.written_bytes / 2 > family.compactions.written_bytes
    return LoggedWrites(
        first_keys=first_entries - first_overwrites,
        first_overwrites=first_overwrites,
        entries=entries,
        insert_share=insert_share,
        delete_share=delete_share,
        is_growth_known=family.growth is not None,
        is_ordered=moves_most and growth > 0.9,
        entries_per_sec=entries_per_sec,
        wanted_per_sec=_rate_between_stalls(family, entries_per_sec) if was_held_up else entries_per_sec,
        was_held_up=was_held_up,
        memtable_entries=memtable_entries,
        flushed_share=flushed_share,
    )


def _usual_rate(log: LogSummary, family: ColumnFamily) -> float:
    """A memtable that took ten times as long as most, without a stall, has waited through a pause."""
    fills = family.memtables.fills
    if not fills:
        return family.memtables.entries / max(1.0, log.seconds)
    longest = 10 * median(fill.seconds for fill in fills)
    busy = [fill for fill in fills if fill.seconds - fill.stalled_seconds <= longest]
    return max(1.0, sum(fill.entries for fill in busy) / sum(fill.seconds for fill in busy))


def _rate_between_stalls(family: ColumnFamily, mean_rate: float) -> float:
    rates = []
    for fill in family.memtables.fills:
        if fill.stalled_seconds < 0.9 * fill.seconds:
            rates.append(fill.entries / (fill.seconds - fill.stalled_seconds))
    return max(mean_rate, quantiles(rates, method="inclusive")[-1]) if len(rates) > 1 else 0
