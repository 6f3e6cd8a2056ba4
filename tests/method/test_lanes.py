"""Under "Over time", a dip stands above its own cause."""

import os
import signal
import time
from pathlib import Path

import pytest

from rockslab.report.timelines import timelines
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder
from tests.paced.driver import require_compiler
from tests.stored.test_verdicts import unpacked


def lanes_of(folder):
    """For each step, the sum of its own lines in each lane, by the second of the page's axis."""
    steps = []
    for step in timelines(derive(folder))["steps"]:
        lanes = {}
        for lane in step["lanes"]:
            own_lines = [line for name, line in lane["lines"].items() if name != "other programs"]
            totals = [sum(filter(None, values)) for values in zip(*own_lines, strict=True)]
            lanes[lane["title"]] = {
                (step["first"] + index) * step["width"]: total for index, total in enumerate(totals)
            }
        steps.append(lanes)
    return steps


def test_each_second_without_throughput_stands_above_a_write_stall(tmp_path):
    """A real run of the paced driver, whose load took 2.4 s."""
    (lanes,) = lanes_of(unpacked("paced-stalls", tmp_path))
    dips = [second for second, rate in lanes["Throughput"].items() if 0 <= second < 40 and rate < 100]
    assert dips == [25, 26, 27, 28]
    assert [lanes["Write stalls"][second] for second in dips[:3]] == [100] * 3
    assert lanes["Write stalls"][dips[-1] + 1] == 0


def driver_of(state_dir):
    """The process id of this lab's driver, once its workload has begun."""
    for _ in range(6000):
        for output in state_dir.glob("**/raw/*/stdout"):
            if '"workload"' in output.read_text():
                return next(int(link.parent.name) for link in Path("/proc").glob("[0-9]*/cwd") if is_in(link, output))
        time.sleep(0.02)
    raise AssertionError("the workload never began")


def is_in(cwd, output):
    try:
        return cwd.resolve() == output.parent and (cwd.parent / "comm").read_text() == "paced\n"
    except OSError:
        return False


@pytest.mark.slow
def test_a_planted_stall_of_a_paced_run_is_drawn_within_a_second_of_its_time(lab):
    require_compiler()
    variables = {"scenarios": "nvme-read-mem", "rocksdb": "system", "keys": "80k", "duration": 7, "rate": 20_000}
    process = lab.start("playbooks/bench.yml", **variables)
    driver = driver_of(lab.path / "state")
    time.sleep(3.3)
    os.kill(driver, signal.SIGSTOP)
    time.sleep(2)
    os.kill(driver, signal.SIGCONT)
    played = lab.finish(process)
    (lanes,) = lanes_of(RunFolder(played.folder))
    assert played.measurements[0]["details"]["clock_start_seconds"] > 0.5, "the load must shift the step's clock"
    for title in ("Throughput", "CPU"):
        lane = lanes[title]
        dip = [second for second in range(7) if lane[second] < 0.5 * lane[1]]
        assert dip[:1] == [pytest.approx(3.3, abs=1)], lane
