"""The changes that the tuner may try. None weakens durability or correctness, and none only puts compaction off."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rockslab.analysis.tuner.memory import BLOCK_SIZE, BUFFER_COUNT, BUFFER_SIZE, INDEX_IN_CACHE, filter_bits
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.diagnosis.model import Limiter
from rockslab.engines.rocksdb.option_values import (
    CACHE_CAPACITY,
    COMPRESSIONS,
    FILTER,
    SLOW_COMPRESSIONS,
    TABLE,
    Options,
    compressions_of,
    number,
)
from rockslab.engines.rocksdb.user_options import USUAL_FILTER

_TRIGGER, _LEVEL1, _FILE_SIZE = (
    "level0_file_num_compaction_trigger",
    "max_bytes_for_level_base",
    "target_file_size_base",
)
_LZ4, _ZSTD, _NO_COMPRESSION = (COMPRESSIONS[name] for name in ("lz4", "zstd", "none"))
_LARGEST_BUFFER_BYTES = 512 << 20
# With fewer, a trial would end before the compactions that the memtables cause.
_FEWEST_FLUSHES = 16
_WAITING_FOR_COMPACTION: tuple[Limiter, ...] = ("write-stall", "device-write", "unknown", "rate-limit")


@dataclass(frozen=True)
class Move:
    """Two are equal if they change the same."""

    knob: str = field(compare=False)
    reason: str = field(compare=False)
    values: tuple[tuple[str, str], ...] = ()
    factors: tuple[tuple[str, float], ...] = ()
    """A size changes by a factor, so that a move found at a smaller size holds for the user's own."""
    starts_from: float = 0
    """It tells apart the moves by one factor in different rounds."""
    memtables: tuple[tuple[str, int], ...] = ()
    """Sizes that become so many times that of a memtable."""
    is_indicated: bool = field(default=False, compare=False)
    remedy: Remedy | None = field(default=None, compare=False)
    may_cost_space: bool = field(default=False, compare=False)

    def but(self, **changes: Any) -> "Move":
        return replace(self, **changes)

    def changes(self, options: Options) -> Options:
        scaled = {name: str(round(int(options[name]) * factor)) for name, factor in self.factors if name in options}
        following = {name: str(count * number(options, BUFFER_SIZE)) for name, count in self.memtables}
        return dict(self.values) | scaled | following


class Situation(NamedTuple):
    """What one trial showed."""

    options: Options
    remedies: list[Remedy]
    """Those that its LOG calls for, the likeliest first."""
    limiter: Limiter
    cores: int
    written_bytes: float
    reads: bool
    owes_compaction: bool
    """A part of its time went to the drain."""
    wants_space: bool
    wants_latency: bool

    @property
    def writes(self) -> bool:
        return self.written_bytes > 0 and not self.wants_space

    @property
    def waits_for_compaction(self) -> bool:
        return self.writes and (self.owes_compaction or self.limiter in _WAITING_FOR_COMPACTION)

    def value(self, name: str, default: float = 0) -> float:
        return float(self.options.get(name, default))


def _setting(knob: str, reason: str, values: dict[str, object], remedy: Remedy | None = None) -> Move:
    return Move(knob, reason, tuple((name, str(value)) for name, value in values.items()), remedy=remedy)


def _threads(seen: Situation) -> Iterator[Move]:
    if not seen.waits_for_compaction:
        return
    reason, most = "more threads for flushes and compactions", max(4, seen.cores)
    if max(seen.value("max_background_compactions", -1), seen.value("max_background_flushes", -1)) < 0:
        if seen.value("max_background_jobs", 2) < most:
            yield _setting("threads", reason, {"max_background_jobs": most}, Remedy.MORE_THREADS)
    else:
        if seen.value("max_background_compactions", -1) < most - 1:
            yield _setting("threads", reason, {"max_background_compactions": most - 1}, Remedy.MORE_COMPACTION_THREADS)
        if seen.value("max_background_flushes", -1) < 2:
            yield _setting("flush threads", reason, {"max_background_flushes": 2}, Remedy.MORE_FLUSH_THREADS)
    if seen.value("max_subcompactions", 1) <= 1 < seen.cores:
        values: dict[str, object] = {"max_subcompactions": min(4, seen.cores)}
        yield _setting("subcompactions", "level 0 is compacted by several threads", values, Remedy.SUBCOMPACTIONS)


def _compression(seen: Situation) -> Iterator[Move]:
    kinds, last = compressions_of(seen.options), seen.options.get("bottommost_compression", "")

    def using(kind: str, reason: str, of_last: str = "") -> Move:
        values: dict[str, object] = {"compression": kind}
        if per_level := seen.options.get("compression_per_level"):
            is_all_plain = kinds == {_NO_COMPRESSION}
            levels = [old if old == _NO_COMPRESSION and not is_all_plain else kind for old in per_level.split(":")]
            values = {"compression_per_level": ":".join(levels)}
        return _setting("compression", reason, values | ({"bottommost_compression": of_last} if of_last else {}))

    if seen.wants_space:
        if last != _ZSTD and kinds != {_ZSTD}:
            yield _setting("compression", "the last level holds most of the data", {"bottommost_compression": _ZSTD})
            yield using(_ZSTD, "it compresses better", _ZSTD if last in COMPRESSIONS.values() else "")
        return
    slow = sorted(kinds & set(SLOW_COMPRESSIONS))
    cheaper = {"may_cost_space": True, "remedy": Remedy.FASTER_COMPRESSION, "is_indicated": True}
    if slow or last in SLOW_COMPRESSIONS:
        yield using(_LZ4, "it takes less CPU", _LZ4 if last in SLOW_COMPRESSIONS else "").but(**cheaper)
    if slow:
        of_last = "" if last in COMPRESSIONS.values() else slow[0]
        yield using(_LZ4, "the upper levels take less CPU", of_last).but(**cheaper)
    elif kinds == {_NO_COMPRESSION} and seen.limiter != "cpu":
        yield using(_LZ4, "the drive moves fewer bytes")
    elif COMPRESSIONS["snappy"] in kinds:
        yield using(_LZ4, "it takes less CPU").but(may_cost_space=True)


def _memtables(seen: Situation) -> Iterator[Move]:
    if not seen.writes:
        return
    size, count = number(seen.options, BUFFER_SIZE), number(seen.options, BUFFER_COUNT)
    largest = min(_LARGEST_BUFFER_BYTES, seen.written_bytes / _FEWEST_FLUSHES)
    half_of_all = (seen.value(CACHE_CAPACITY) + size * count) / 2 / min(count, 4)
    roomy = [factor for factor in (64, 32, 16, 8) if factor * size <= min(largest, half_of_all)][:1]
    for factor in [*roomy, *[factor for factor in (4, 2) if factor * size <= largest][: 2 - len(roomy)]]:
        factors = ((BUFFER_SIZE, factor),)
        move = Move("memtable size", "fewer and larger flushes", factors=factors, starts_from=size)
        yield move.but(remedy=Remedy.LARGER_MEMTABLES)
    if count < 4 and seen.limiter in _WAITING_FOR_COMPACTION:
        yield _setting("memtables", "writes go on during a flush", {BUFFER_COUNT: 4}, Remedy.MORE_MEMTABLES)


def _levels(seen: Situation) -> Iterator[Move]:
    if seen.options.get("compaction_style") == "kCompactionStyleUniversal":
        name = Remedy.LESS_SPACE_AMP.option
        if seen.wants_space and seen.value(name, 200) > 50:
            yield _setting("space", "old versions are dropped sooner", {name: 50}, Remedy.LESS_SPACE_AMP)
        return
    if seen.options.get("compaction_style") != "kCompactionStyleLevel" or not seen.written_bytes:
        return
    buffer_bytes = number(seen.options, BUFFER_SIZE)
    # The stall triggers stay as they are, and RocksDB would raise one that is below this.
    if not 3 <= seen.value(_TRIGGER, 4) <= 10 and seen.value("level0_slowdown_writes_trigger", 20) > 4:
        move = _setting("level 0", "level 0 is compacted at its usual size", {_TRIGGER: 4}, Remedy.EARLIER_COMPACTION)
        yield move.but(is_indicated=True)
    if not 1 / 3 < (factor := 4 * buffer_bytes / number(seen.options, _LEVEL1)) < 3:
        move = Move("level 1", "level 1 is as large as level 0", memtables=((_LEVEL1, 4),))
        yield move.but(is_indicated=not 1 / 8 < factor < 8, remedy=Remedy.SMALLER_LEVEL1)
    if (factor := buffer_bytes / number(seen.options, _FILE_SIZE)) >= 4:
        sizes = ((_FILE_SIZE, 1), ("max_compaction_bytes", 25))
        yield Move("file size", "fewer and larger files", memtables=sizes, is_indicated=factor >= 16)
    if seen.options.get(Remedy.DYNAMIC_LEVELS.option) == "false":
        values: dict[str, object] = {Remedy.DYNAMIC_LEVELS.option: "true"}
        yield _setting("levels", "the levels are sized from the last", values, Remedy.DYNAMIC_LEVELS)


def _blocks(seen: Situation) -> Iterator[Move]:
    if seen.options.get("table_factory", "BlockBasedTable") != "BlockBasedTable":
        return
    if seen.wants_space:
        if seen.value(BLOCK_SIZE, 4096) < 16384:
            yield _setting("blocks", "larger blocks compress better", {BLOCK_SIZE: 16384})
        return
    if not seen.reads:
        return
    if filter_bits(seen.options) < 6:
        move = _setting("filter", "a lookup skips the files that lack its key", {FILTER: USUAL_FILTER})
        yield move.but(remedy=Remedy.BLOOM_FILTER, is_indicated=True)
    if (block_bytes := seen.value(BLOCK_SIZE, 4096)) > 8192:
        yield _setting("blocks", "a lookup reads less", {BLOCK_SIZE: 4096}).but(is_indicated=block_bytes > 32768)
    if seen.options.get(INDEX_IN_CACHE) == "true":
        move = _setting("index", "indexes and filters are never evicted", {INDEX_IN_CACHE: "false"})
        yield move.but(is_indicated=Remedy.PARTITIONED_INDEX in seen.remedies)
    buffers_bytes = number(seen.options, BUFFER_SIZE) * number(seen.options, BUFFER_COUNT)
    if 0 < (cache_bytes := seen.value(CACHE_CAPACITY)) <= buffers_bytes:
        factors = ((CACHE_CAPACITY, 1 + buffers_bytes / 2 / cache_bytes),)
        yield Move("cache", "the cache takes memory from the memtables", factors=factors, remedy=Remedy.LARGER_CACHE)


class _Usual(NamedTuple):
    """An option that seldom helps outside a range."""

    least: float
    most: float
    value: int
    reason: str
    applies: Callable[[Situation], bool] = lambda seen: True


_USUAL = {
    "max_bytes_for_level_multiplier": _Usual(5, 20, 10, "each level is ten times the one above"),
    "min_write_buffer_number_to_merge": _Usual(1, 2, 1, "a full memtable is flushed at once", lambda seen: seen.writes),
    BLOCK_SIZE: _Usual(2048, float("inf"), 4096, "fewer blocks, and a smaller index"),
    f"{TABLE}.block_restart_interval": _Usual(4, 64, 16, "keys share their prefixes in the usual runs"),
    "max_open_files": _Usual(float("-inf"), 0, -1, "files stay open", lambda seen: seen.value("max_open_files") < 500),
    "bytes_per_sync": _Usual(
        1 << 17, float("inf"), 1 << 20, "the drive gets an even flow", lambda seen: seen.wants_latency
    ),
    "compaction_readahead_size": _Usual(
        1 << 17,
        float("inf"),
        2 << 20,
        "compactions read in large pieces",
        lambda seen: seen.limiter.startswith("device"),
    ),
}


def _back_to_usual(seen: Situation) -> Iterator[Move]:
    for name, usual in _USUAL.items():
        if name in seen.options and not usual.least <= seen.value(name) <= usual.most and usual.applies(seen):
            move = _setting("blocks" if name == BLOCK_SIZE else name, usual.reason, {name: usual.value})
            yield move.but(is_indicated=bool(seen.value(name)))


_PROPOSERS = (_compression, _memtables, _threads, _blocks, _levels, _back_to_usual)


def proposed_moves(seen: Situation) -> list[Move]:
    """Those that the LOG calls for come first, and then those of an option that is far from its usual value."""
    moves = []
    for proposer in _PROPOSERS:
        for move in proposer(seen):
            moves.append(move.but(is_indicated=move.is_indicated or move.remedy in seen.remedies))
    return sorted(moves, key=lambda move: (move.remedy not in seen.remedies, not move.is_indicated))
