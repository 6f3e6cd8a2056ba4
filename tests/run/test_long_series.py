"""A scenario of many steps costs no more tasks, and its page does not repeat itself."""

import re

import pytest

pytestmark = pytest.mark.slow

STEPS = 12


def scenario(steps):
    reads = "".join(f"  read{n}: {{flags: {{benchmarks: readrandom, use_existing_db: 1}}}}\n" for n in range(steps))
    return "flags: {num: 1000}\nsettle: no\nsteps:\n  load: {timed: no, flags: {benchmarks: fillseq}}\n" + reads


@pytest.fixture(scope="module")
def runs(module_lab, db_bench):
    played = {}
    for steps in (1, STEPS):
        (module_lab.path / "own.yml").write_text(scenario(steps))
        played[steps] = module_lab.play("playbooks/bench.yml", scenarios=module_lab.path / "own.yml", rocksdb="system")
        assert played[steps].code == 0, played[steps].output
    return played


def test_the_number_of_tasks_does_not_grow_with_the_steps(runs):
    few, many = (re.search(r"ok=(\d+)", played.output)[1] for played in runs.values())
    assert few == many


def test_a_late_step_shows_its_load_and_names_the_timed_steps_before_it(runs):
    parts = (runs[STEPS].folder / "report.html").read_text().split('<details class="step">')[1:]
    assert [part.count("--benchmarks=readrandom") for part in parts] == [*range(1, 9), 1, 1, 1, 1]
    assert all("--benchmarks=fillseq" in part for part in parts)
    assert "read0, read1, read2 and 8 more" in parts[-1]
    assert re.findall(r"seed \((\w+)\)", parts[-1]) == ["load", "read11"]
    assert len(runs[STEPS].measurements[-1]["commands"]) == STEPS + 1
