"""What the lab does on a host while a step is timed."""

import ast
import fcntl
import os
import subprocess
import sys
from pathlib import Path

from rockslab.host.runner import glance
from rockslab.host.runner.sampler import Sampler


def run_script(ending):
    """As the control node does."""
    source = f"{Path(glance.__file__).read_text()}\n{ending}\n"
    return subprocess.check_output([sys.executable, "-I", "-S", "-"], input=source, text=True)


def look(job, wait_seconds, known=()):
    printed = run_script(f"glance({str(job)!a}, {wait_seconds}, {list(known)!a})")
    return ast.literal_eval(printed.removeprefix(glance.MARK))


def test_a_look_gives_the_new_outcomes_in_their_order_and_the_end_of_the_running_steps_output(tmp_path):
    for seconds, name in enumerate(["told", "second", "a third"]):
        outcome = tmp_path / "raw" / name / "outcome.json"
        outcome.parent.mkdir(parents=True)
        outcome.write_text(f"outcome {seconds}")
        os.utime(outcome, (seconds, seconds))
    (tmp_path / "raw/running").mkdir()
    (tmp_path / "raw/running/stderr").write_bytes(b"x" * 100_000 + b"\xff end\n")
    (tmp_path / "status.json").write_text("status")
    with (tmp_path / "alive").open("w") as alive:
        fcntl.flock(alive, fcntl.LOCK_EX)
        seen = look(tmp_path, 0.01, known=["told"])
    assert (seen["status"], seen["outcomes"]) == ("status", [("second", "outcome 1"), ("a third", "outcome 2")])
    assert seen["output"] == {"running": {"stdout": "", "stderr": "x" * 16378 + "\ufffd end\n"}}
    assert look(tmp_path, 3600) is None


def test_a_look_imports_nothing_that_is_costly():
    loaded = run_script("import sys; print(*sys.modules)").split()
    assert "fcntl" in loaded
    assert not {"json", "re", "typing", "enum", "threading", "collections"} & set(loaded)


def test_a_sample_counts_a_child_that_starts_later_until_it_ends(tmp_path):
    for stream in ("stdout", "stderr"):
        (tmp_path / stream).touch()
    sampler = Sampler([str(tmp_path)], {})
    child = "data = b'x' * (64 << 20); print(flush=True); input()"
    argv = ["sh", "-c", 'echo; read _; "$0" -c "$1"; echo; read _', sys.executable, child]
    resident_mib = []
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as shell:
        for _ in range(3):
            shell.stdout.readline()
            resident_mib.append(sampler.sample(shell.pid)["resident_bytes"] >> 20)
            shell.stdin.write(b"\n")
    assert [size >= 64 for size in resident_mib] == [False, True, False]
