"""Faults of the host, under a real db_bench and the runner's own step."""

import os
import resource
import subprocess
import threading

import pytest

from rockslab.engines.db_bench import ENGINE
from rockslab.engines.raw import RawStep
from rockslab.host.disks import filesystems
from rockslab.host.runner import step
from rockslab.results.usage import Usage
from tests.planning import host, planned
from tests.said import words


def run_steps(tmp_path, db_bench, data, steps, before_read=lambda: None, **limits):
    (tmp_path / "s.yml").write_text(f"steps: {steps}")
    facts = host()
    facts = facts.but(volumes=(facts.volumes[0].but(path=str(data)),))
    (series,) = [
        one for one in planned(tmp_path / "s.yml", [facts], size="published", settle="no") if one.engine == "db_bench"
    ]
    place = series.places["data"].plain() | {
        key: filesystems.mount_of(str(data))[key] for key in ("mount_point", "fstype")
    }
    os.makedirs(place["path"] + "/db")
    for name, command in series.steps.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "db_bench").symlink_to(db_bench)
        order = command.plain() | {"id": name} | limits
        for inspection in order["inspections"].values():
            inspection["argv"][0] = db_bench
        if command.step == "read":
            before_read()
        step.run(order, str(tmp_path / name), {"data": place}, threading.Event())
    return RawStep(command, tmp_path / name)


@pytest.fixture
def small_disk(tmp_path, root):
    (tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "test", tmp_path / "disk"]).returncode:
        pytest.skip("may not mount")
    yield tmp_path / "disk"
    subprocess.run(["umount", tmp_path / "disk"], check=True)


def test_a_load_that_fills_the_disk_with_the_wal_off_is_invalid_though_it_exits_0(tmp_path, db_bench, small_disk):
    flags = "benchmarks: fillseq, num: 50000, disable_wal: 1, compression_type: none"
    raw = run_steps(tmp_path, db_bench, small_disk, f"{{load: {{flags: {{{flags}}}}}}}")
    assert raw.outcome["exit_code"] == 0
    assert "Only 0 of 50,000 writes were stored" in ENGINE.measure(raw, [])[0].problems[0].text


def test_open_files_cut_below_the_number_of_tables_is_invalid(tmp_path, db_bench):
    shared = "num: 50000, write_buffer_size: 64K, open_files: 5000, table_cache_numshardbits: 1"
    steps = f"""
      load: {{flags: {{benchmarks: fillseq, {shared}}}}}
      read: {{flags: {{benchmarks: readrandom, use_existing_db: 1, reads: 1000, {shared}}}}}"""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        raw = run_steps(
            tmp_path, db_bench, tmp_path, steps, lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, limits[1]))
        )
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "open_files=5000 was cut to the process's limit of 80" in words(ENGINE.measure(raw, [])[0].problems)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("kill -STOP $$", "It hung"), ("kill -SEGV $$", "killed by signal 11"), ("true", "printed no result")],
)
def test_a_program_that_hangs_dies_or_says_nothing_is_invalid(tmp_path, fault, reason):
    (tmp_path / "fake").write_text(f"#!/bin/sh\n{fault}\n")
    (tmp_path / "fake").chmod(0o755)
    steps = "{load: {flags: {benchmarks: fillseq}}}"
    raw = run_steps(tmp_path, str(tmp_path / "fake"), tmp_path, steps, hang_limit_seconds=1)
    problems = [*Usage(raw, None).problems(), *(text for one in ENGINE.measure(raw, []) for text in one.problems)]
    assert reason in problems[0].text
