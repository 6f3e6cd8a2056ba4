import json
import subprocess
import sys
from pathlib import Path

import pytest

from rockslab.host.conditions import Scope, memory_limit
from rockslab.host.runner import cgroups

MIB = 2**20


def mounted(kind, mount, root="/", options="rw"):
    return f"30 25 0:26 {root} {mount} rw,nosuid shared:4 - {kind} cgroup {options}\n"


def candidates_of(tmp_path, cgroup, mountinfo, subtree_control=()):
    (tmp_path / "cgroup").write_text(cgroup)
    (tmp_path / "mountinfo").write_text(mountinfo)
    for folder, controllers in dict(subtree_control).items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "cgroup.subtree_control").write_text(controllers)
    found = cgroups.candidates(str(tmp_path))
    return [(group.version, str(Path(group.path).parent.relative_to(tmp_path))) for group in found]


def test_on_version_1_the_cgroup_lies_below_the_processs_own(tmp_path):
    mounts = mounted("cgroup", tmp_path / "cpu", options="rw,cpu") + mounted("cgroup2", tmp_path / "unified")
    mounts += mounted("cgroup", tmp_path / "memory", options="rw,memory")
    assert candidates_of(tmp_path, "4:memory:/a/b\n1:cpu:/\n0::/\n", mounts) == [(1, "memory/a/b")]


def test_in_a_container_the_mounts_root_is_taken_off_the_path(tmp_path):
    mounts = mounted("cgroup", tmp_path / "memory", root="/docker/1f", options="rw,memory")
    assert candidates_of(tmp_path, "4:memory:/docker/1f\n", mounts) == [(1, "memory")]
    assert candidates_of(tmp_path, "4:memory:/elsewhere\n", mounts) == []


def test_on_version_2_the_nearest_cgroup_that_hands_memory_down_comes_first(tmp_path):
    tree = {"v2": "cpu memory", "v2/user": "pids", "v2/user/me": "memory pids", "v2/user/me/login": ""}
    found = candidates_of(tmp_path, "0::/user/me/login\n", mounted("cgroup2", tmp_path / "v2"), tree)
    assert found == [(2, "v2/user/me"), (2, "v2")]


@pytest.fixture
def step(tmp_path):
    (tmp_path / "raw" / "step").mkdir(parents=True)
    return Scope(str(tmp_path / "raw" / "step"), {"data": str(tmp_path / "db")})


def cgroup_of(step):
    if "unavailable" in step.records["memory_limit"]:
        pytest.skip(step.records["memory_limit"]["unavailable"])
    return Path(json.loads(Path(step.folder, "cgroup.json").read_text()))


def test_where_no_cgroup_can_be_had_the_step_runs_and_the_reason_is_recorded(step, monkeypatch, tmp_path):
    monkeypatch.setattr(cgroups, "candidates", lambda: [cgroups.Cgroup(str(tmp_path / "none"), 2)])
    with memory_limit.around_step({"bytes": MIB}, step):
        assert not step.in_child
    assert "No such file or directory. It needs root" in step.records["memory_limit"]["unavailable"]


def test_a_process_past_the_limit_is_killed_and_the_cgroup_is_removed(step):
    with memory_limit.around_step({"bytes": 32 * MIB}, step):
        cgroup = cgroup_of(step)
        hog = subprocess.run([sys.executable, "-c", "b'x' * 2**27"], preexec_fn=step.in_child[0])
    assert hog.returncode == -9
    assert step.records["memory_limit"]["oom_kills"] == 1
    assert not cgroup.exists()


def test_the_cgroup_of_a_killed_runner_is_removed_later(step, tmp_path):
    with memory_limit.around_step({"bytes": 32 * MIB}, step):
        cgroup = cgroup_of(step)
        assert cgroup.exists()
        memory_limit.recover({}, str(tmp_path))
        assert not cgroup.exists()


def test_only_the_labs_own_cgroups_are_ever_removed(tmp_path):
    (tmp_path / "system.slice").mkdir()
    cgroups.remove(str(tmp_path / "system.slice"))
    assert (tmp_path / "system.slice").exists()
