"""The runs behind each kind of page. All are real, except the fleet of 200 hosts."""

import json
import os
from pathlib import Path

import pytest

from rockslab.report.page import report_html
from tests.benchmarks.fleet_report import fleet
from tests.benchmarks.generated_fleet import generate, store
from tests.diagnosis.bed import bed
from tests.lab import Lab
from tests.paced.driver import require_compiler

WRITE_LIMITS = Path("/sys/fs/cgroup/blkio/blkio.throttle.write_iops_device")
WRITES = """
flags: {num: 200k, ops_between_duration_checks: 10}
steps:
  write: {flags: {benchmarks: fillrandom, duration: 3, %s}}
"""
STALLING = "value_size: 1000, write_buffer_size: 1M, level0_slowdown_writes_trigger: 2, level0_stop_writes_trigger: 4"
READS = """
storage: {data: tmpfs}
flags: {num: 50k}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, duration: 2}}
"""


@pytest.fixture(scope="session")
def play(tmp_path_factory, db_bench):
    def play(files, *arguments, **variables):
        lab = Lab(tmp_path_factory.mktemp("pages"))
        for name, text in files.items():
            (lab.path / f"{name}.yml").write_text(text)
        own = {"scenarios": [lab.path / f"{name}.yml" for name in files], "rocksdb": "system", "label": "page"}
        return lab.play("playbooks/bench.yml", *arguments, **own | variables)

    return play


@pytest.fixture(scope="session")
def one_host(play):
    return play({"stalling": WRITES % f"{STALLING}, level0_file_num_compaction_trigger: 2", "reads": READS})


@pytest.fixture(scope="session")
def loaners(play, tmp_path_factory):
    """Three groups of one local host each. Two have drives that take 200 and 1,000 writes a second."""
    folder = tmp_path_factory.mktemp("loaners")
    with bed(tmp_path_factory.mktemp("slow")) as slow, bed(tmp_path_factory.mktemp("medium")) as medium:
        hosts = {"memory": {"data_dir": "/dev/shm"}}
        for group, (mount, _), rate in (("budget", slow, 200), ("standard", medium, 1000)):
            device = mount.stat().st_dev
            WRITE_LIMITS.write_text(f"{os.major(device)}:{os.minor(device)} {rate}")
            hosts[group] = {"data_dir": str(mount)}
        for group, own in hosts.items():
            own |= {"state_dir": str(folder / group), "lock_name": f"rockslab-test-{os.getpid()}-{group}"}
        local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
        groups = {group: {"hosts": {f"{group}1": own}} for group, own in hosts.items()}
        (folder / "hosts.json").write_text(json.dumps({"all": {"vars": local, "children": groups}}))
        own = {"repeats": 3, "state_dir": None, "lock_name": None}
        return play({"synced-writes": WRITES % "sync: 1"}, "-i", folder / "hosts.json", **own)


@pytest.fixture(scope="session")
def two_builds(play, db_bench, tmp_path_factory):
    (slower := tmp_path_factory.mktemp("build") / "db_bench").write_text(
        f'#!/bin/sh\nexec {db_bench} "$@" --benchmark_read_rate_limit=20000\n'
    )
    slower.chmod(0o755)
    return play({"reads": READS}, rocksdb=["system", slower], repeats=3)


@pytest.fixture(scope="session")
def sweep(play):
    return play({"reads": READS}, flags={"benchmark_read_rate_limit": [5000, 10000, 20000]}, repeats=3)


@pytest.fixture(scope="session")
def grid(play):
    flags = {"benchmark_read_rate_limit": [10000, 20000], "compression_type": ["none", "lz4"], "histogram": 1}
    return play({"reads": READS.replace("fillseq}", '"fillseq,flush"}')}, flags=flags, duration=1, repeats=2)


@pytest.fixture(scope="session")
def hardware(play):
    """One host, with the least work that fills the table."""
    require_compiler()
    little = {"keys": "5k", "threads": 2, "duration": 1, "repeats": 1, "p99_limit": "1s"}
    return play({}, scenarios="hardware-cached-reads,hardware-mix", price=9000, instances=2, **little)


@pytest.fixture(scope="session")
def failures(play):
    return play(
        {
            "reads": READS,
            "seeks": READS.replace("readrandom", "seekrandom"),
            "empty": READS.replace("fillseq", "deleteseq"),
        }
    )


@pytest.fixture(scope="session")
def big_fleet(tmp_path_factory):
    results = generate(fleet(200), scenarios="inmem-point-*")
    folder = store(results, tmp_path_factory.mktemp("fleet"))
    (folder / "report.html").write_text(report_html(results))
    return folder


@pytest.fixture
def opened(browser, request):
    """Opens a run's page, and fails on any error or request. With PICTURES=DIR, it saves a picture there."""
    trouble, pages = [], []

    def opened(run, width=1100, **device):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **device))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or trouble.append(sent.url))
        page.goto((getattr(run, "folder", run) / "report.html").as_uri())
        return page

    yield opened
    for page in pages:
        if folder := os.environ.get("PICTURES"):
            page.screenshot(path=Path(folder, f"{request.node.name}.png"), full_page=True)
        page.close()
    assert not trouble
