"""The commands in the README and the manual, run in a new lab."""

import json
import os
import re
import shutil
import subprocess

import pytest

from rockslab import ROOT
from tests.lab import BIN
from tests.production.databases import written

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = {
    "python3 -m venv": "tests/install",
    "pip install": "tests/install",
    "rockslab bisect": "tests/bisection",
    "rockslab tune": "tests/production",
    "paced ": "tests/paced",
    "rockslab parse run.jsonl": "tests/paced",
}
"""Commands that need a long preparation, and the tests that run their like."""
ON_ANY_MACHINE = {"/mnt/nvme": "$PWD", "cpus: 0-7": "cpus: 0", "drive_model,firmware": "os,kernel"}
ON_ANY_MACHINE["/var/lib/app/db"] = "production"
FLEET = """
all:
  vars: {ansible_connection: local, ansible_python_interpreter: "{{ ansible_playbook_python }}"}
  children:
    amd: {hosts: {db1: {state_dir: "%(lab)s/db1", lock_name: "%(lock)s-1"}}}
    intel: {hosts: {db2: {state_dir: "%(lab)s/db2", lock_name: "%(lock)s-2"}}}
"""
# As typed, the playbooks would take days. So each is planned as typed, where a small host rightly refuses the largest,
# and with RUNS it is then run with little work.
FUNCTIONS = """
ansible-playbook() {
    command ansible-playbook "$@" --check > log 2>&1 || grep -Eq 'size=(fit|published) needs' log || { cat log; false; }
    [ "$RUNS" ] || return 0
    little='size=quick duration=1 repeats=1'
    case "$*" in
    *--check*) return ;;
    *precision=*) little='size=quick duration=1 repeats=2 rocksdb=system keys=20k' ;;
    *rerun=*) little='rocksdb=system' ;;
    *flash-seq*) little='size=quick repeats=1 rocksdb=system keys=20k' ;;
    *bench_java*) little="$little scenarios=java-get" ;;
    *qualify*) little="$little flags=size=16M,ramp_time=0" ;;
    *bench_nvme* | *bench_ycsb* | *bench_hardware*) little="$little rocksdb=system keys=2k" ;;
    *) little="$little rocksdb=system keys=20k" ;;
    esac
    # With little work these would repeat their page's first command, so one scenario stands for the suite.
    case "$*" in
    *scenarios=*) ;;
    *bench_standard*size=fit*) little="$little scenarios=standard-readrandom" ;;
    *bench_ycsb*size=fit*) little="$little scenarios=ycsb-a" ;;
    *bench_nvme*size=fit*) little="$little scenarios=nvme-90-10-disk" ;;
    *bench_flash*size=fit*) little="$little scenarios=flash-readwhilewriting" ;;
    esac
    command ansible-playbook "$@" -e "$little results_dir=little" > log 2>&1 || { cat log; false; }
}
# A gate may well be unable to tell after so few repeats.
rockslab() { command rockslab "$@" || [[ $? = 3 && "$*" = *--threshold* ]]; }
make() { command make --dry-run --directory "$CHECKOUT" "$@"; }
.() { :; }
"""


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines()]
    return [line for line in lines if line and not line.startswith(tuple(ELSEWHERE))]


@pytest.fixture(scope="module")
def new_lab(module_lab, db_bench):
    """With the files that the pages show, and real runs under the names that they use."""
    lab = module_lab.path
    module_lab.cli("init", lab)
    for page in PAGES:
        for name, text in re.findall(r"```\w+\n# (\S+\.(?:yml|txt|ini))\n(.*?)```", page.read_text(), re.DOTALL):
            (lab / name).write_text(text)
    for name in ("fleet.yml", "hosts.yml"):
        (lab / name).write_text(FLEET % {"lab": lab, "lock": module_lab.variables["lock_name"]})
    # The journal and fstab are the test's own, so that teardown.yml finds no volume of this machine's.
    own_files = {"storage_journal": f"{lab}/journal.json", "storage_fstab": f"{lab}/fstab"}
    for folder in (lab / "group_vars", lab / "inventory/group_vars"):
        folder.mkdir()
        (folder / "all.yml").write_text(json.dumps(module_lab.variables | own_files))
    # Both hosts are this machine, so only a paced rate is the same from run to run.
    flags = "histogram=1,benchmark_read_rate_limit=20000"
    small = {"scenarios": "inmem-point-10k", "keys": "50k", "duration": 1, "repeats": 2, "flags": flags}
    for label, rocksdb in (("before", "system"), ("after", f"system,{db_bench}")):
        own = {"label": label, "rocksdb": rocksdb, "state_dir": None, "lock_name": None}
        played = module_lab.play("playbooks/bench.yml", "-i", lab / "fleet.yml", **small, **own)
        assert played.code == 0, played.output
    shutil.copytree(ROOT / "results/example", lab / "mailed-run")
    written(lab / "production", num=20_000)
    return lab


@pytest.mark.parametrize(
    "playbooks", [pytest.param("planned", marks=pytest.mark.slow), pytest.param("run", marks=pytest.mark.nightly)]
)
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_work(new_lab, page, playbooks):
    lines, runs = commands(page), playbooks == "run"
    if page.name == "install.md":
        # This page makes a lab of its own, and shows the result of its first run.
        runs = True
        lines = [line.replace("show latest", "show latest --results-dir little") for line in lines]
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "CHECKOUT": str(ROOT), "LC_ALL": "C.UTF-8"}
    script = "\n".join([FUNCTIONS, f"RUNS={'yes' if runs else ''}", "set -ex", *lines])
    for hardware, stand_in in ON_ANY_MACHINE.items():
        script = script.replace(hardware, stand_in)
    done = subprocess.run(
        ["bash", "-c", script], cwd=new_lab, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
