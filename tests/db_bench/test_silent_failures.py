"""Real db_bench runs that exit 0 and mean nothing, all in one playbook run."""

import csv

import pytest

pytestmark = pytest.mark.slow

LOAD = "load: {timed: no, flags: {benchmarks: %s}}"
READ = "read: {flags: {benchmarks: readrandom, use_existing_db: 1, %s}}"
WRITER = "read: {flags: {benchmarks: readwhilewriting, use_existing_db: 1, duration: 3, writes_per_second: %d}}"
SCENARIOS = {
    "sound": [LOAD % "fillrandom", READ % "sync: 0"],
    "forgot-existing-db": [LOAD % "fillseq", "read: {flags: {benchmarks: readrandom}}"],
    "scan-of-nothing": ["read: {flags: {benchmarks: readseq}}"],
    "other-key-size": [LOAD % "fillseq", READ % "key_size: 24"],
    "other-keys-written": [LOAD % "fillrandom, key_size: 24", WRITER.replace("3", "1") % 500],
    "more-keys-than-loaded": [LOAD % "fillseq", READ % "num: 40000"],
    "replayed-seed": [LOAD % "fillrandom, seed: 7", READ % "seed: 7"],
    "crashed-load": [LOAD % "fillseq, memtablerep: prefix_hash, write_buffer_size: 64M", READ % "sync: 0"],
    "writer-500": [LOAD % "fillseq", WRITER % 500],
    "writer-2000": [LOAD % "fillseq", WRITER % 2000],
}


@pytest.fixture(scope="module")
def played(module_lab, db_bench):
    for name, steps in SCENARIOS.items():
        shared = "storage: {data: tmpfs}\nflags: {num: 20000, write_buffer_size: 1M}\nsteps:\n"
        (module_lab.path / f"{name}.yml").write_text(shared + "".join(f"  {step}\n" for step in steps))
    return module_lab.play("playbooks/bench.yml", scenarios=module_lab.path / "*.yml", rocksdb="system")


def read_of(played, scenario):
    return next(one for one in played.measurements if (one["scenario"], one["step"]) == (scenario, "read"))


def test_a_random_load_is_expected_to_hold_63_percent_of_the_keys(played):
    read = read_of(played, "sound")
    assert read["valid"], read["problems"]
    assert read["metrics"]["hit_rate"] == pytest.approx(0.632, abs=0.02)


@pytest.mark.parametrize("scenario", ["forgot-existing-db", "scan-of-nothing"])
def test_read_of_an_empty_database_is_invalid(played, scenario):
    assert "It read an empty database" in read_of(played, scenario)["problems"][0]


@pytest.mark.parametrize(
    ("scenario", "reason"),
    [
        ("other-key-size", "0.00% of lookups found their key, not 100.0%"),
        ("other-keys-written", "not 63.2%"),
        ("more-keys-than-loaded", "not the one loaded"),
        ("replayed-seed", "the reads replay the load"),
        ("crashed-load", "depends on step load"),
    ],
)
def test_read_of_the_wrong_database_is_invalid(played, scenario, reason):
    read = read_of(played, scenario)
    assert not read["valid"]
    assert reason in " ".join(read["problems"])


@pytest.mark.parametrize("asked", [500, 2000])
def test_the_measured_write_rate_follows_the_one_asked_for(played, asked):
    metrics = read_of(played, f"writer-{asked}")["metrics"]
    assert metrics["writes_asked_per_sec"] == asked
    assert metrics["writes_per_sec"] == pytest.approx(asked, rel=0.15)


def test_an_invalid_measurement_fails_the_playbook_and_keeps_its_raw_output(played):
    assert played.code == 2
    assert "forgot-existing-db read is invalid" in played.output
    load = next(one for one in played.measurements if (one["scenario"], one["step"]) == ("crashed-load", "load"))
    assert "prefix_size" in (played.folder / load["raw"] / "stderr").read_text()
    assert "It exited 1" in load["problems"][0]


def test_no_figure_of_an_invalid_measurement_reaches_the_spreadsheet(played):
    with (played.folder / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row["scenario"] for row in rows if row["ops_per_sec"]} == {"sound", "writer-500", "writer-2000"}
