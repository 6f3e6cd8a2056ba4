"""Ansible configured in other ways than the lab's own."""

import os
import pwd
import shutil
import sys

import pytest

from rockslab.host import Refusal
from rockslab.host.disks import filesystems
from rockslab.host.probe import survey
from rockslab.host.runner import jobs

SUDO = f"""#!{sys.executable}
import os, sys
prompt = sys.argv[sys.argv.index("-p") + 1]
print({{}}, end="", file=sys.stderr, flush=True)
if os.read(0, 7) != b"secret\\n":
    sys.exit("The password was not the first line.")
os.execv("/bin/sh", ["/bin/sh", *sys.argv[sys.argv.index("-c"):]])
"""


@pytest.mark.slow
def test_build_works_after_a_check_whose_facts_were_cached(lab, db_bench, monkeypatch):
    monkeypatch.setenv("ANSIBLE_CACHE_PLUGIN", "jsonfile")
    monkeypatch.setenv("ANSIBLE_CACHE_PLUGIN_CONNECTION", str(lab.path / "facts"))
    assert lab.play("bench_inmem.yml", "--check", rocksdb="system").code == 0
    built = lab.play("playbooks/build.yml", rocksdb="system")
    assert (built.code, "RocksDB system is in" in built.output) == (0, True), built.output


def play_with_sudo(lab, monkeypatch, playbook, prompt, **variables):
    """The stand-in for sudo asks root for a password, as the real one asks other users."""
    (sudo := lab.path / "sudo").write_text(SUDO.format(prompt))
    sudo.chmod(0o755)
    monkeypatch.setenv("ANSIBLE_BECOME_ALLOW_SAME_USER", "true")
    process = lab.start(playbook, ansible_become_exe=sudo, ansible_become_password="secret", **variables)
    try:
        process.wait(120)
    finally:
        process.kill()
    return lab.finish(process)


def test_a_sudo_password_works_without_pipelining(root, lab, monkeypatch):
    monkeypatch.setenv("ANSIBLE_PIPELINING", "false")
    played = play_with_sudo(lab, monkeypatch, "playbooks/drives.yml", "prompt")
    assert (played.code, "its drives" in played.output) == (0, True), played.output


@pytest.mark.nightly
def test_the_prompt_of_sudo_rs_does_not_lead_to_a_run_without_root(root, lab, monkeypatch):
    (as_nobody := lab.path / "python3").write_text('#!/bin/sh\nexec setpriv --reuid nobody /usr/bin/python3 "$@"\n')
    as_nobody.chmod(0o755)
    prompt = 'f"[sudo: {prompt}] Password: "'
    played = play_with_sudo(lab, monkeypatch, "bench_inmem.yml", prompt, ansible_python_interpreter=as_nobody)
    assert (played.code, "ansible_become_exe=sudo.ws" in played.output) == (2, True), played.output


def test_build_cache_leaves_a_network_home_that_root_may_not_enter(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(filesystems, "mount_of", lambda path: {"fstype": "nfs4"})
    tmp_path.chmod(0o700)
    assert survey.login("", "")["cache_dir"] == f"/var/tmp/rockslab-{os.geteuid()}/cache"
    assert survey.login(str(tmp_path), "")["cache_dir"] == str(tmp_path)


def test_a_detached_run_that_a_logout_would_end_is_refused(monkeypatch):
    monkeypatch.setattr(jobs, "_ends_processes", lambda: True)
    monkeypatch.setattr(os, "geteuid", lambda: pwd.getpwnam("nobody").pw_uid)
    assert jobs.prefix_to_survive(is_detached=False) == []
    with pytest.raises(Refusal, match="loginctl enable-linger nobody"):
        jobs.prefix_to_survive(is_detached=True)


@pytest.mark.slow
def test_the_host_keeps_a_run_whose_default_folder_ends_with_the_container(lab, db_bench, monkeypatch):
    lab.cli("init", project := lab.path / "project")
    monkeypatch.setattr("tests.lab.ROOT", project)
    monkeypatch.setenv("AWX_PRIVATE_DATA_DIR", str(project))
    small = {"scenarios": "standard-fillseq", "rocksdb": "system", "keys": 1000}
    assert "the host keeps its copy" in lab.play("playbooks/bench.yml", results_dir=None, **small).output
    shutil.rmtree(project / "results")
    assert [measurement["valid"] for measurement in lab.play("playbooks/collect.yml").measurements] == [True]
    assert not list((lab.path / "state/jobs").iterdir())
