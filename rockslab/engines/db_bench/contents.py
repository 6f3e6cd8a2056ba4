"""What a database holds after the benchmarks so far, and so what a read of it should find."""

from collections.abc import Iterable
from functools import cache
from math import exp
from typing import NamedTuple

from rockslab.engines.db_bench.benchmark import Benchmark
from rockslab.engines.db_bench.workload import Workload

# With any of these flags, writes leave fewer keys than their count suggests.
_REMOVES_KEYS = (
    *("overwrite_probability", "writes_per_range_tombstone", "seek_nexts_to_delete"),
    *("disposable_entries_batch_size", "num_hot_column_families"),
)
# With any of these, lookups go to keys or column families that a load need not have filled.
_OTHER_KEYS = ("key_dist_a", "merge_keys", "column_family_distribution", "num_hot_column_families")
_FIFO = 2


class Share(NamedTuple):
    """Bounds on a share of the `num` keys."""

    least: float
    most: float


EMPTY, UNKNOWN = Share(0.0, 0.0), Share(0.0, 1.0)


def _after(before: Share, benchmark: Benchmark, load: Workload, runs: int) -> Share:
    """Before 7.2, the runs of one process draw the same random keys. From 7.2 each draws others."""
    least, most = before
    share, timed = load.operations_of(benchmark) / load.number("num"), load.seconds_of(benchmark)
    match load.writes_of(benchmark):
        case "each":
            # Before 7.2 each write picks its database at random, so several get only nearly equal shares.
            even = 0.9 if load.number("num_multi_db") else 1.0
            least, most = max(least, even * min(1.0, share)), min(1.0, most + share)
        case "random" if not timed:
            missed = exp(-share * load.number("threads"))
            least, most = max(least, 1 - missed), 1 - (1 - most) * missed**runs
        case "delete-each" if load.databases * load.column_families == 1:
            least, most = max(0.0, least - share), max(0.0, min(most, 1 - share))
        case "delete-each" | "delete-random":
            least = 0.0
        case "random" | "few" | "other" | "own":
            most = 1.0
    drops_keys = load.number("compaction_style") == _FIFO or any(map(load.is_set, _REMOVES_KEYS))
    return Share(0.0 if drops_keys else least, most)


def through_step(before: Share, load: Workload) -> list[tuple[Share, Share]]:
    """The contents at the start and at the end of each of `load.turns`."""
    by_turn, contents = [], before if load.number("use_existing_db") else EMPTY
    for turn in load.turns:
        start = EMPTY if turn.benchmark.needs == "erases" else contents
        contents = _after(start, turn.benchmark, load, turn.runs)
        by_turn.append((start, contents))
    return by_turn


@cache
def _after_step(before: Share, flags: tuple[tuple[str, str], ...]) -> Share:
    return through_step(before, Workload(dict(flags)))[-1][1]


def after_steps(steps: Iterable[dict[str, str]]) -> Share:
    """The lab gives the first step an empty folder."""
    contents = EMPTY
    for flags in steps:
        contents = _after_step(contents, tuple(flags.items()))
    return contents


def expected_hit_rate(benchmark: Benchmark, load: Workload, start: Share, end: Share) -> Share | None:
    """None where any hit rate is right, even 0."""
    least, most = min(start.least, end.least), max(start.most, end.most)
    if benchmark.finds == "any" or load.number("seek_missing_prefix"):
        return None
    if benchmark.finds == "none":
        return EMPTY
    # A few keys get most of the reads, so only a full database gives a known hit rate.
    skewed = load.is_set("read_random_exp_range") and least < 1
    if benchmark.finds in ("some", "any-hit") or skewed or any(map(load.is_set, _OTHER_KEYS)):
        return UNKNOWN
    # A load puts key k into family k mod N.
    return Share(least / load.column_families if benchmark.finds == "default-family" else least, most)
