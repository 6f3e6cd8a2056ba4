import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.engines.metrics import main_metric
from rockslab.engines.paced.flags import normalise
from rockslab.engines.paced.shares import OPERATIONS
from rockslab.errors import LabError
from tests.paced.test_plan import GB, command, options_of, plan


@pytest.mark.parametrize(
    ("name", "typed", "text"),
    [
        *[
            ("mix", typed, "read:95+update:5")
            for typed in (
                "95% read + 5% update",
                "5 % Updates, 95 % Reads",
                "read:95,update:5",
                "read=0.95; update=.05; scan=0",
                "readproportion=0.95\nupdateproportion=0.05",
                "read 95%, update 5%",
                "{'read': 95, 'update': 5}",
            )
        ],
        ("mix", "99.9% read + 0.1% read-modify-write", "read:99.9+rmw:0.1"),
        ("mix", "100% scan", "scan"),
        ("value_size", "1,000", "1000"),
        ("value_size", "1e+3", "1000"),
        ("value_size", "100 – 4KiB", "100-4096"),
        ("value_size", "10% 1K to 4K + 90% 100", "100:90+1024-4096:10"),
        ("value_size", "50% 1KB + 50% 1000", "1000"),
        ("scan_length", "1..1k", "1-1000"),
        ("distribution", "Scrambled Zipfian", "scrambled"),
    ],
)
def test_mixes_and_distributions_work_as_people_type_them(name, typed, text):
    assert f"--{name}={text}" in command("ycsb-e", variables={name: typed}).argv
    assert f"--{name}={text}" in command("ycsb-e", flags={name: typed}).argv


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variables": {"mix": "50% read + 40% update"}}, "add up to 90%, not 100%"),
        ({"variables": {"mix": "0.5% read + 0.5% update"}}, "add up to 1.0%"),
        ({"variables": {"mix": "read, update"}}, "add up to 200%"),
        ({"variables": {"mix": "50% read + 50% updat"}}, "Did you mean 'update'"),
        ({"variables": {"mix": "50% read + 50% write"}}, "Write insert, update or overwrite"),
        ({"variables": {"mix": "1% read+" * 10_000}}, "the limit"),
        ({"variables": {"value_size": "4000-100"}}, "runs backward"),
        ({"variables": {"value_size": "90% 100 + 10% 1G"}}, "from 8 to 67,108,864"),
        ({"variables": {"scan_length": "0-10"}}, "from 1 to 1,000,000"),
        ({"flags": {"value_size": "90% 100, 10% 4K"}}, "Write them as in `90% 100 + 10% 200-400`"),
        ({"flags": {"write_percent": 10}}, "both set the mix"),
    ],
)
def test_a_bad_mix_or_distribution_is_refused_with_the_cause(settings, message):
    with pytest.raises(LabError, match=re.escape(message)):
        plan("ycsb-a", **settings)


@given(
    st.sampled_from(["mix", "value_size"]),
    st.lists(st.sampled_from(["read", "scan", "50", "100", "0.5", "1K", *"%+,:-= "]), max_size=9).map("".join),
)
def test_any_text_is_refused_or_survives_being_read_again(name, text):
    try:
        once = normalise({name: text})
    except LabError:
        return
    assert normalise(once) == once


def test_a_variable_replaces_the_scenarios_mix_under_either_name():
    assert "write_percent" not in command("nvme-90-10-disk", variables={"mix": "scan"}).flags
    assert "mix" not in command("ycsb-a", variables={"write_percent": 10}).flags


@pytest.mark.parametrize(
    ("settings", "keys", "write_buffer_mib"),
    [
        ({}, 250_000, 4.33),
        ({"keys": "10M"}, 10**7, 128),
        ({"size": "fit"}, 10**8, 128),
        ({"size": "published"}, 10**8, 128),
    ],
)
def test_the_tree_shrinks_only_when_the_data_would_not_fill_it(settings, keys, write_buffer_mib):
    planned = command("ycsb-a", memory=16 * GB, **settings)
    assert int(planned.flags["keys"]) == keys
    assert int(options_of(planned)["write_buffer_size"]) / 2**20 == pytest.approx(write_buffer_mib, rel=0.01)


def test_differences_from_ycsb_are_recorded_where_they_apply():
    def differences(scenario):
        return {found.what for found in plan(scenario, size="published").deviations}

    assert differences("ycsb-a") == {"client", "load", "values", "Zipfian ranks", "memory"}
    assert differences("ycsb-e") - differences("ycsb-d") == {"scrambled keys"}
    assert "client" not in differences("nvme-read-mem")


@pytest.mark.parametrize("operation", OPERATIONS)
def test_paced_runs_are_compared_by_response_time_whatever_their_operation(operation):
    metric = f"{operation}_response_p99_us"
    assert main_metric("paced", ["ops_per_sec", "target_ops_per_sec", metric]).name == metric
