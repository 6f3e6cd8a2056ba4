import itertools
import shutil
import signal
import subprocess
import time

import pytest

from rockslab.engines.paced.latency import Latency
from rockslab.engines.paced.records import read_output
from tests.paced.driver import read_until


def p99_us(workload, operation, kind):
    return Latency.of(workload, operation, kind).table_us()["p99"]


def ldb(db, *arguments):
    if not shutil.which("ldb"):
        pytest.skip("needs ldb, from rocksdb-tools")
    return subprocess.run(["ldb", f"--db={db}", *arguments], capture_output=True, text=True, check=True).stdout


def pairs_in(db):
    return dict(line.split(" : ") for line in ldb(db, "scan", "--value_hex").splitlines())


def on_a_disk_of(size, folder):
    """A command prefix that mounts a small tmpfs, which no other process sees and which ends with the command."""
    script = f'mount -t tmpfs -o size={size} small "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    return prefix


def test_a_reachable_target_is_met_within_one_percent_and_spread_evenly(driver):
    began = time.monotonic()
    workload = driver.run(rate=2000, duration=3, threads=3).workload
    assert time.monotonic() - began > 2.99
    assert workload.ops_per_sec == pytest.approx(2000, rel=0.01)
    assert workload.finished.reached
    sent = itertools.accumulate(second.reads for second in workload.seconds)
    assert list(sent) == pytest.approx([2000 * second.elapsed_s for second in workload.seconds], abs=200)


def test_an_unreachable_target_is_said_plainly_and_the_run_still_ends_on_time(driver):
    ran = driver.run(rate=500_000_000)
    assert ran.status == 0
    assert "target 500000000: not-reached" in ran.stderr
    assert not ran.workload.finished.reached
    assert ran.workload.finished.unsent + ran.workload.total("reads") == 150_000_000


@pytest.mark.parametrize("percent", [0, 1, 10, 100])
def test_the_write_share_is_right_and_each_write_inserts_a_new_key(driver, percent):
    workload = driver.run(rate=10_000, write_percent=percent).workload
    requests = workload.total("reads") + workload.total("writes")
    assert workload.total("writes") == pytest.approx(requests * percent / 100, abs=2)
    assert len(pairs_in(driver.db)) == 1000 + workload.total("writes")


def test_a_pause_of_one_second_shows_in_the_response_p99_and_not_in_the_service_p99(driver):
    with driver.start(rate=4000, write_percent=50, duration=3) as process:
        before = read_until(process, "second")
        process.send_signal(signal.SIGSTOP)
        time.sleep(1)
        process.send_signal(signal.SIGCONT)
        workload = read_output(before + process.stdout.readlines()).workloads[0]
    for operation in ("read", "write"):
        assert p99_us(workload, operation, "response") > 900_000
        assert p99_us(workload, operation, "service") < 50_000


@pytest.mark.nightly
def test_a_short_stall_across_the_end_of_the_run_is_still_in_the_tail(driver):
    with driver.start(rate=2000, duration=2.05) as process:
        before = read_until(process, "second")
        time.sleep(0.99)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.4)
        process.send_signal(signal.SIGCONT)
        workload = read_output(before + process.stdout.readlines()).workloads[0]
    if workload.elapsed_s < 2.3:
        pytest.skip("this machine is too busy to place the pause")
    assert workload.finished.unsent == 0
    assert Latency.of(workload, "read", "response").table_us()["max"] > 390_000
    assert not workload.finished.reached


def test_a_killed_run_keeps_its_seconds(driver):
    with driver.start(rate=1000, duration=60) as process:
        lines = read_until(process, "second")
        process.kill()
    output = read_output([*lines, '{"record": "second", "elaps'])
    assert not output.ended
    assert Latency.of(output.workloads[0], "read", "service").count == output.workloads[0].total("reads") > 0


def test_a_corrupted_value_is_caught(driver):
    driver.run(workload=False, keys=10)
    key, value = next(iter(pairs_in(driver.db).items()))
    ldb(driver.db, "put", "--value_hex", key, f"0x{int(value, 16) ^ 1 << 800:0400X}")

    ran = driver.run(load=False, keys=10)
    assert ran.status == 1
    assert ran.workload.total("corrupt") == pytest.approx(ran.workload.total("reads") / 10, rel=0.8)
    assert ran.output.faults == ["key 000-0: the value is corrupt"]
    assert driver.run(load=False, keys=10, verify=False).status == 0


def test_a_damaged_file_counts_as_failures(driver):
    driver.run(workload=False)
    with next(driver.db.glob("*.sst")).open("r+b") as table:
        table.seek(50_000)
        table.write(b"damage")
    ran = driver.run(load=False)
    assert ran.status == 1
    assert ran.workload.total("failures") > 0
    assert "checksum mismatch" in ran.output.faults[0]


def test_missing_keys_make_the_run_fail(driver):
    driver.run(workload=False)
    ran = driver.run(load=False, keys=2000)
    assert ran.status == 1
    assert ran.workload.total("misses") == pytest.approx(ran.workload.total("reads") / 2, rel=0.2)


@pytest.mark.parametrize(
    ("buffer", "flags"),
    [
        pytest.param("64M", {"keys": 3000}, id="in the last flush of the load"),
        pytest.param("1M", {"keys": 50_000}, id="in the load"),
        pytest.param("1M", {"keys": 1400}, id="in the compaction"),
        pytest.param("64M", {"keys": 10, "write_percent": 100, "duration": 5, "threads": 1}, id="in the WAL"),
    ],
)
def test_a_full_disk_fails_loudly(driver, buffer, flags):
    # The distribution's RocksDB has assertions on, and one of them trips when its own LOG does not fit.
    options = f"info_log_level=HEADER_LEVEL;write_buffer_size={buffer}"
    ran = driver.run(on_a_disk_of("8m", driver.db.parent), value_size=4000, options=options, **flags)
    assert ran.status == 1
    assert "No space left on device" in ran.stdout or "MB free" in ran.stderr
    assert ran.output.error in ran.stderr
    assert not ran.output.ended


def test_results_that_cannot_be_written_fail_loudly(driver):
    with open("/dev/full", "w") as full:
        done = subprocess.run(driver.command(), stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "cannot write the results" in done.stderr


def test_the_seed_fixes_the_values_and_they_do_not_compress(driver, tmp_path):
    runs = {
        name: driver.run(db=tmp_path / name, seed=seed, workload=False, options="compression=kZSTD")
        for name, seed in {"a": 1, "b": 1, "c": 2}.items()
    }
    assert pairs_in(tmp_path / "a") == pairs_in(tmp_path / "b") != pairs_in(tmp_path / "c")
    assert runs["a"].output.compacted.file_bytes > 1000 * 200


def test_a_production_options_file_is_used_but_its_directories_are_not(driver, tmp_path):
    driver.run(db=tmp_path / "production", workload=False, options="max_open_files=321;write_buffer_size=5M")
    production_wal = tmp_path / "wal"
    production_wal.mkdir()
    (production_wal / "000001.log").write_text("precious")
    text = max((tmp_path / "production").glob("OPTIONS-*")).read_text()
    (tmp_path / "OPTIONS").write_text(text.replace("[DBOptions]", f"[DBOptions]\n  wal_dir={production_wal}"))

    ran = driver.run(options_file=tmp_path / "OPTIONS", options="write_buffer_size=6M", write_percent=1)
    assert ran.status == 0
    used = max(driver.db.glob("OPTIONS-*")).read_text().split()
    assert {"max_open_files=321", f"write_buffer_size={6 * 2**20}"} <= set(used)
    assert [(path.name, path.read_text()) for path in production_wal.iterdir()] == [("000001.log", "precious")]


def test_the_load_leaves_a_directory_that_is_in_use_alone(driver):
    driver.db.mkdir()
    (driver.db / "LOG").write_text("precious")
    ran = driver.run()
    assert (ran.status, [path.name for path in driver.db.iterdir()]) == (2, ["LOG"])
    assert "is not empty" in ran.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"threads": 0}, "--threads is 0, but must be from 1 to 1000"),
        ({"keys": 1}, "--keys is 1, but must be from 2"),
        ({"value_size": 7}, "--value_size is 7"),
        ({"rate": -5}, "--rate is -5"),
        ({"duration": "nan"}, "--duration is nan"),
        ({"write_percent": 101}, "--write_percent is 101"),
        ({"distribution": 'zi"pf\n'}, "must be uniform or zipfian"),
        ({"mix": "read:50+update:40"}, "add up to 100"),
        ({"mix": "read:50+erase:50"}, "--mix has 'erase'"),
        ({"mix": "read:50+read:50"}, "'read' twice"),
        ({"mix": "read:nan"}, "not above 0"),
        ({"mix": "read", "write_percent": 1}, "give only one"),
        ({"value_size": "200-100"}, "--value_size is 200-100"),
        ({"value_size": "1K"}, "--value_size is 1K"),
        ({"scan_length": "0-5"}, "--scan_length is 0-5"),
        ({"key_format": "hashed"}, "must be per-thread or ycsb"),
        ({"options": "write_bufer_size=1"}, "write_bufer_size"),
        ({"options_file": "/no/OPTIONS"}, "cannot use /no/OPTIONS"),
        ({"load": False}, "holds no database"),
        ({"load": False, "workload": False}, "nothing to do"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(driver, flags, message):
    ran = driver.run(**flags)
    assert ran.status == 2
    assert message in ran.stderr
    assert message in ran.output.error
    assert not driver.db.exists()
