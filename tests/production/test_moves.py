"""What the tuner may change, whatever it has seen."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.analysis.tuner.configuration import SizedOptions
from rockslab.analysis.tuner.goal import Goal
from rockslab.analysis.tuner.memory import BLOCK_SIZE, INDEX_IN_CACHE, MemoryUse
from rockslab.analysis.tuner.moves import Situation, proposed_moves
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.diagnosis.model import Limiter
from rockslab.engines.metrics import metric_named
from rockslab.engines.rocksdb.option_table import is_known
from rockslab.engines.rocksdb.option_values import CACHE_CAPACITY, COMPRESSIONS, FILTER, short_name

KEYS, DATA_BYTES = 10**6, 10**9
# Anything else may trade away durability or correctness, or may only put compaction off.
HARMLESS = {
    *("compression", "compression_per_level", "bottommost_compression", "write_buffer_size", "max_write_buffer_number"),
    *("max_background_jobs", "max_background_compactions", "max_background_flushes", "max_subcompactions"),
    *("max_bytes_for_level_base", "max_bytes_for_level_multiplier", "target_file_size_base", "max_compaction_bytes"),
    *("level0_file_num_compaction_trigger", "level_compaction_dynamic_level_bytes", "min_write_buffer_number_to_merge"),
    *("block_size", "block_restart_interval", "filter_policy", "block_cache.capacity", "cache_index_and_filter_blocks"),
    *("max_open_files", "bytes_per_sync", "compaction_readahead_size", Remedy.LESS_SPACE_AMP.option),
}
sizes = st.integers(16, 32).map(lambda power: str(1 << power))
options = st.fixed_dictionaries(
    dict.fromkeys(("write_buffer_size", "max_bytes_for_level_base", "target_file_size_base", CACHE_CAPACITY), sizes)
    | dict.fromkeys((INDEX_IN_CACHE, "level_compaction_dynamic_level_bytes"), st.sampled_from(["true", "false"]))
    | dict.fromkeys(("max_background_compactions", "max_open_files"), st.sampled_from(["-1", "1", "20"]))
    | dict.fromkeys(("max_write_buffer_number", "level0_file_num_compaction_trigger"), st.integers(2, 16).map(str))
    | {
        "compression": st.sampled_from(list(COMPRESSIONS.values())),
        "compaction_style": st.sampled_from(["kCompactionStyleLevel", "kCompactionStyleUniversal"]),
        BLOCK_SIZE: st.sampled_from(["512", "4096", "65536"]),
        FILTER: st.sampled_from(["nullptr", "bloomfilter:2:false", "bloomfilter:10:false"]),
    }
)
situations = st.builds(
    Situation,
    options=options,
    remedies=st.lists(st.sampled_from(Remedy), max_size=4),
    limiter=st.sampled_from(get_args(Limiter)),
    cores=st.integers(1, 64),
    written_bytes=st.sampled_from([0, 10**8, 10**11]),
)


def memory_of(given):
    buffers = int(given["write_buffer_size"]) * int(given["max_write_buffer_number"])
    bits = float(given[FILTER].split(":")[1]) if ":" in given[FILTER] else 0
    index = 0 if given[INDEX_IN_CACHE] == "true" else KEYS * bits / 8 + 24 * DATA_BYTES / int(given[BLOCK_SIZE])
    return buffers + index + int(given[CACHE_CAPACITY])


@given(situations, st.data())
def test_any_moves_together_change_only_harmless_options_and_take_no_more_memory(seen, data):
    moves = proposed_moves(seen)
    chosen = tuple(move for move in moves if data.draw(st.booleans()))
    changes = SizedOptions(seen.options, MemoryUse(KEYS, DATA_BYTES)).changes(chosen) or {}
    assert set(map(short_name, changes)) <= HARMLESS
    assert all(map(is_known, changes))
    assert memory_of(seen.options | changes) <= memory_of(seen.options)


@given(situations)
def test_no_memtable_grows_so_large_that_a_trial_would_hardly_compact(seen):
    for move in proposed_moves(seen):
        assert int(move.changes(seen.options).get("write_buffer_size", 0)) <= seen.written_bytes / 16


ORIGINAL = {"ops_per_sec": 1000, "drain_seconds": 2, "seconds": 60, "space_amp": 0.5}


@pytest.mark.parametrize(
    ("word", "metric", "changed", "spoilt"),
    [
        ("p99", "p99_us", {"drain_seconds": 30}, "leaves more compaction for later"),
        ("throughput", "ops_per_sec", {"drain_seconds": 30}, "leaves more compaction for later"),
        ("throughput", "drained_ops_per_sec", {"drain_seconds": 30}, ""),
        ("space", "space_amp", {"ops_per_sec": 500}, "loses 50% of the throughput"),
        ("throughput", "drained_ops_per_sec", {"space_amp": 1}, "takes 100% more space"),
        ("p99", "p99_us", {"space_amp": 0.55, "drain_seconds": 3}, ""),
    ],
)
def test_a_gain_may_not_be_bought_with_debt_space_or_throughput(word, metric, changed, spoilt):
    goal = Goal(word, metric_named(metric), most_added_space=0.3)
    assert goal.what_is_spoilt(ORIGINAL, ORIGINAL | changed, may_cost_space=True) == spoilt
