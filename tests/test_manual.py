"""The commands in the README and the manual, run in a new lab."""

import json
import os
import re
import shutil
import subprocess

import pytest

from rockslab import ROOT
from tests.benchmarks.generated_fleet import Machine, generate, store
from tests.bisection.repository import Repository
from tests.lab import BIN
from tests.production.databases import written
from tests.test_project import PAGES

ON_ANY_MACHINE = {
    "/mnt/nvme": "$PWD",
    "drive_model,firmware": "os,kernel",
    "/var/lib/app/db": "production",
    "/srv/checkpoints/monday": "$PWD/production",
    "~/src/rocksdb": "$PWD/my-checkout",
    "./rockslab": "$CHECKOUT",
}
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
    *rocksdb_repo=* | *allocator=* | *trace=*) return ;;  # These need a build, or the real database of the trace.
    *precision=*) little='size=quick duration=1 repeats=2 rocksdb=system keys=20k' ;;
    *budget=*) little='budget=1m rocksdb=system keys=2k' ;;
    *rerun=*) little='rocksdb=system' ;;
    *flash-seq*) little='size=quick repeats=1 rocksdb=system keys=20k' ;;
    *bench_java*) little="$little scenarios=java-get" ;;
    *qualify*) little="$little flags=size=16M,ramp_time=0" ;;
    *bench_nvme* | *bench_ycsb* | *bench_hardware*) little="$little rocksdb=system keys=2k" ;;
    *) little="$little rocksdb=system keys=20k" ;;
    esac
    # One scenario stands for a long suite.
    case "$*" in
    *scenarios=*) ;;
    *bench_standard*) little="$little scenarios=standard-readrandom" ;;
    esac
    command ansible-playbook "$@" -e "$little results_dir=little" > log 2>&1 || { cat log; false; }
}
rockslab() {
    case "$1" in
    # The search gets as far as its first build, because the repository is empty. tests/bisection has real builds.
    bisect) ! command rockslab "$@" > log 2>&1 && grep -q 'does not build' log || { cat log; false; } ;;
    tune) command rockslab "$@" --budget 3m -e 'rocksdb=system keys=5k duration=1' --results-dir little ;;
    # A gate may well be unable to tell after so few repeats.
    *) command rockslab "$@" || [[ $? = 3 && "$*" = *--threshold* ]] ;;
    esac
}
paced() { "$PACED" "$@" --keys=2000 --duration=1; }
pip() { venv/bin/pip "$@" --dry-run --no-deps --quiet; }
make() { command make --dry-run --directory "$CHECKOUT" "$@"; }
# The tutorial's own lab is made, and its later commands stay in the lab that has the hosts and the runs.
cd() { test -f "$1/ansible.cfg"; }
.() { test -f "$1"; }
"""


def commands(page):
    """Those of its blocks, and of the README's table of questions."""
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    blocks += re.findall(r"\| `((?:ansible-playbook|rockslab) [^`]+)` \|", page.read_text())
    return [line for block in blocks for line in block.replace("\\\n", "").splitlines() if line]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_stands_outside_the_blocks_that_are_run(page):
    others = re.sub(r"(?s)```sh\n.*?```", "", page.read_text())
    assert re.findall(r"(?m)^ *(?:ansible-playbook |rockslab [a-z]+ |pip install ).*", others) == []


@pytest.fixture(scope="module")
def new_lab(module_lab, db_bench):
    """With the files that the pages show, and real runs under the names that they use."""
    lab = module_lab.path
    module_lab.cli("init", lab)
    for page in PAGES:
        for name, text in re.findall(r"```\w+\n# (\S+\.(?:yml|txt|ini))\n(.*?)```", page.read_text(), re.DOTALL):
            (lab / name).write_text(text)
    (lab / "fleet.yml").write_text(FLEET % {"lab": lab, "lock": module_lab.variables["lock_name"]})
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
    written(lab / "traced", num=2_000, benchmarks="fillseq,readrandom", trace_file=lab / "monday.trace")
    for day in range(1, 6):
        store(generate([Machine("db1")], day=day, label="nightly"), lab / "results")
    checkout = Repository(lab / "my-checkout")
    (header := checkout.path / "include/rocksdb/version.h").parent.mkdir(parents=True)
    for release in ("7.8.3", "9.10.0"):
        parts = zip(("MAJOR", "MINOR", "PATCH"), release.split("."), strict=True)
        header.write_text("".join(f"#define ROCKSDB_{part} {number}\n" for part, number in parts))
        checkout.git("tag", f"v{release}", checkout.commit(release))
    return lab


@pytest.mark.parametrize(
    "playbooks", [pytest.param("planned", marks=pytest.mark.slow), pytest.param("run", marks=pytest.mark.nightly)]
)
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_work(request, new_lab, page, playbooks):
    lines, runs = commands(page), playbooks == "run"
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "CHECKOUT": str(ROOT), "LC_ALL": "C.UTF-8"}
    if page.parent.name == "paced":
        env["PACED"] = str(request.getfixturevalue("paced_binary"))
    script = "\n".join([FUNCTIONS, f"RUNS={'yes' if runs else ''}", "set -ex", *lines])
    for hardware, stand_in in ON_ANY_MACHINE.items():
        script = script.replace(hardware, stand_in)
    done = subprocess.run(
        ["bash", "-c", script], cwd=new_lab, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
