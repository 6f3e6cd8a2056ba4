import pytest
import yaml

from rockslab.errors import LabError
from rockslab.request.catalog import load, select
from rockslab.request.document import read_document
from tests.planning import flags_of, planned

OWN = """\
extends: inmem-point-80k
title: Größere Werte
rocksdb: 7.10
flags:
  value_size: 400
  threads: 8
  bloom_locality:
"""


def write(tmp_path, text, name="mine.yml"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def test_an_own_scenario_extends_a_shipped_one(tmp_path):
    (series,) = planned(write(tmp_path, OWN), size="published", hosts=None, keys="1M")
    load_flags, _, read_flags = flags_of(series).values()
    assert (series.scenario, series.rocksdb) == ("mine", "7.10.2")
    assert (load_flags["value_size"], read_flags["value_size"]) == ("400", "400")
    assert (load_flags["threads"], read_flags["threads"]) == ("1", "8")
    assert "bloom_locality" not in read_flags
    assert read_flags["benchmark_write_rate_limit"] == str(81920 * 420)


def test_changing_a_published_scenario_is_a_major_deviation(tmp_path):
    (series,) = planned(write(tmp_path, "extends: inmem-point-80k\nflags: {sync: yes}"), size="published")
    assert {found.what for found in series.deviations if found.effect == "major"} == {"sync (load)", "sync (read)"}


@pytest.mark.parametrize(
    "saved",
    [
        OWN.encode("utf-8-sig"),
        OWN.encode("utf-16"),
        OWN.encode("cp1252"),
        OWN.replace("\n", "\r\n").encode(),
        OWN.replace("  ", "\t").encode(),
        OWN.replace(" ", "\xa0").encode(),
        f"```yaml\n{OWN}```\n".encode(),
        ("---\n" + OWN.rstrip()).encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert load(write(tmp_path, saved)) == load(write(tmp_path, OWN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: inmem-point-80", "Did you mean 'inmem-point-80k'"),
        ("extends: inmem-point-80k\nflgas: {sync: 1}", "no key 'flgas'. Did you mean 'flags'"),
        ("extends: inmem-point-80k\nstorage: {data: tempfs}", "Did you mean 'tmpfs'"),
        ("extends: inmem-point-80k\nengine: dbbench", "Did you mean 'db_bench'"),
        ("extends: inmem-point-80k\nflags: {valu_size: 1}", "Did you mean 'value_size'"),
        ("extends: inmem-point-80k\nflags: {sync: maybe}", "flag sync: 'maybe' is neither yes nor no"),
        ("extends: inmem-point-80k\nsteps: [a, b]", "`steps`: Expected `name: value` pairs"),
        ("extends: inmem-point-80k\nsteps: {read: 5}", "`steps.read`: Expected"),
        ("extends: inmem-point-80k\nflags: {sync: 1}\nsteps: {read: {timed: perhaps}}", "neither yes nor no"),
        ("extends: mine.yml", "circle"),
        ("extends: ~nobody-here/x.yml", "no scenario file"),
        ("title: a\ntitle: b", "`title` stands twice, again on line 2"),
        ("title: {{ x }}", "Put quotes"),
        ("flags:\n\tsync: 1\n  num: 5", "line 2: indents mix tabs and spaces"),
        ("title: [a", "not valid YAML"),
        ("title: only", "`steps` is missing"),
        ("", "holds no `name: value` pairs"),
        ("a: " + "[" * 50, "nests deeper than 20"),
        ("a: &a [*a]", "nests deeper than 20"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "over 100,000 values",
        ),
        ("#" * 1_000_001, "over 1,000,000 characters"),
    ],
    ids=lambda value: value[-40:],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(LabError) as error:
        planned(write(tmp_path, text))
    assert message in str(error.value)


def test_scenarios_are_chosen_by_name_suite_pattern_or_path(tmp_path):
    def names(*wanted):
        return [scenario.name for scenario in select(wanted)]

    assert len(names("inmem")) == 5
    assert names("inmem-point-*", "inmem-point-10k") == ["inmem-point-10k", "inmem-point-80k"]
    assert names(str(write(tmp_path, OWN).with_name("*.yml"))) == ["mine"]


def test_a_shipped_scenario_that_extends_another_is_no_change_of_the_user():
    assert [scenario.name for scenario in select(["standard", "wiki-2022"]) if scenario.changes] == []


def test_merges_are_read_as_yaml_defines_them(tmp_path):
    text = "a: &a {x: a, y: a}\nb: &b {y: b, z: b}\none: {<<: *a, x: own}\nboth: {z: own, <<: [*a, *b]}\n"
    assert read_document(write(tmp_path, text)) == yaml.safe_load(text)
