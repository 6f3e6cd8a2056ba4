"""The roles in playbooks that a user writes."""

import json
import os
import re
import signal
import sys

import pytest
import yaml

from rockslab import ROOT
from tests.lab import read_until

slow = pytest.mark.slow
ROLES = ["probe", "storage", "build", "bench", "collect"]
SCENARIO = """
storage: {data: tmpfs}
flags: {num: 2000, write_buffer_size: 128K}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1}}
"""


@pytest.fixture
def play(lab, db_bench):
    """Runs plays on local hosts that each have a state_dir and a lock of their own."""
    (lab.path / "s.yml").write_text(SCENARIO)
    shared = {f"rockslab_{name}": value for name, value in lab.variables.items()} | {
        "ansible_connection": "local",
        "ansible_python_interpreter": sys.executable,
        "rockslab_state_dir": f"{lab.path}/{{{{ inventory_hostname }}}}",
        "rockslab_lock_name": lab.variables["lock_name"] + "{{ inventory_hostname }}",
        "rockslab_scenarios": str(lab.path / "s.yml"),
        "rockslab_rocksdb": "system",
    }
    lab.variables = {}

    def run(*plays, hosts="a", inventory=None, arguments=(), how=lab.play):
        group = {"hosts": dict.fromkeys(hosts), "vars": shared | (inventory or {})}
        (lab.path / "hosts.json").write_text(json.dumps({"all": group}))
        start = {"hosts": "all", "gather_facts": False}
        plays = [{"import_playbook": str(ROOT / given)} if isinstance(given, str) else start | given for given in plays]
        (lab.path / "site.yml").write_text(yaml.safe_dump(plays))
        return how(lab.path / "site.yml", "-i", lab.path / "hosts.json", *arguments)

    return run


@slow
def test_the_example_in_the_manual_works_in_another_project_with_its_own_size_label_and_storage(
    lab, db_bench, monkeypatch
):
    page = (ROOT / "docs/roles.md").read_text()
    (lab.path / "site.yml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    (lab.path / "ansible.cfg").write_text(re.search(r"```ini\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.setenv("ANSIBLE_CONFIG", str(lab.path / "ansible.cfg"))
    theirs = {
        "size": "xlarge",
        "label": "theirs",
        "storage": "s3",
        "tuning": "high",
        "thread": 4,
        "run": "{{ none_such }}",
    }
    host = theirs | {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    (lab.path / "hosts.json").write_text(json.dumps({"all": {"hosts": {"a": host}}}))
    lab.variables = {f"rockslab_{name}": value for name, value in lab.variables.items()}
    played = lab.play(lab.path / "site.yml", "-i", lab.path / "hosts.json", sizes="mine", trim="yes")
    assert played.code == 0, played.output
    assert f"{played.measurements[0]['metrics']['ops_per_sec']} ops/s, in {played.folder}" in played.output
    assert "WARNING" not in played.output
    assert "theirs" not in played.folder.name


def test_a_role_in_the_wrong_place_names_the_role_that_must_come_first(play):
    roles = {"a": "bench", "c": "collect"}
    played = play(
        {"tasks": [{"include_role": {"name": "{{ alone[inventory_hostname] }}"}}]},
        hosts="ac",
        inventory={"alone": roles},
    )
    assert played.code == 2
    assert dict(re.findall(r"(\w): The role `(\w+)` must come first", played.output)) == {
        "a": "probe",
        "c": "login",
    }


@slow
def test_the_build_playbook_only_builds_even_for_work_that_would_not_fit(play, lab):
    too_large = {"rockslab_scenarios": "standard-readrandom", "rockslab_size": "published"}
    played = play("playbooks/build.yml", inventory=too_large)
    assert played.code == 0, played.output
    assert (lab.path / re.search(r" is in (\S+)", played.output)[1] / "bin/db_bench").exists()
    assert not lab.results_dir.exists()


@slow
@pytest.mark.parametrize("roles", [["build"], ["probe"], ["login"], ["storage"], ["login", "collect"]], ids="+".join)
def test_a_role_works_alone(play, roles):
    played = play({"roles": roles}, inventory={"rockslab_scenarios": None} if roles == ["build"] else {})
    assert (played.code, played.folder) == (0, None), played.output


@slow
def test_the_role_java_alone_asks_for_a_jdk_and_after_probe_only_for_a_scenario_that_needs_one(play):
    no_jdk = {"environment": {"JAVA_HOME": "/nonexistent"}}
    alone = play(no_jdk | {"roles": ["java"]}, arguments=["--check"])
    assert (alone.code, "jdk" in alone.output) == (0, True), alone.output
    after_probe = play(no_jdk | {"roles": ["probe", "java"]}, arguments=["--check"])
    assert (after_probe.code, "jdk" in after_probe.output) == (0, False), after_probe.output


@slow
def test_a_play_with_the_keyword_check_mode_makes_no_volume_and_starts_nothing(root, play, lab):
    own_files = {"rockslab_storage_journal": f"{lab.path}/journal.json", "rockslab_storage_fstab": f"{lab.path}/fstab"}
    (lab.path / "fstab").touch()
    volume = {"rockslab_storage": {"memory": {"kind": "tmpfs", "size": "1GiB", "path": f"{lab.path}/memory"}}}
    played = play({"check_mode": True, "roles": ROLES}, inventory=own_files | volume)
    assert (played.code, played.folder, "a real run would do this" in played.output) == (0, None, True), played.output
    assert not [name for name in ("memory", "journal.json") if (lab.path / name).exists()]


@slow
def test_bench_without_build_names_it(play):
    assert "The role `build` must come first" in play({"roles": ["probe", "bench"]}).output


@slow
@pytest.mark.parametrize(
    "task",
    [
        "Size the work for all hosts",
        "Build what is not cached",
        "Start the runner",
        "Follow the run",
        "Collect the raw files",
    ],
)
def test_starting_at_a_task_says_what_must_come_first(play, task):
    played = play("playbooks/bench.yml", arguments=["--start-at-task", task])
    assert (played.code, "must come first" in played.output) == (2, True), played.output


@pytest.mark.nightly
@pytest.mark.parametrize("keyword", [{"serial": 1}, {"strategy": "free"}], ids=str)
def test_hosts_that_do_not_move_together_make_one_run(play, lab, keyword):
    late = {"command": "sleep 4", "when": "inventory_hostname == 'b'"}
    played = play({"pre_tasks": [late], "roles": ROLES, **keyword}, hosts="ab")
    assert played.code == 0, played.output
    assert list(lab.results_dir.iterdir()) == [played.folder]
    assert [(found["host"], found["valid"]) for found in played.measurements] == [("a", True), ("b", True)]
    assert "WARNING" not in played.output


@pytest.mark.nightly
def test_a_playbook_can_stop_its_detached_run_and_then_make_another(play, lab):
    elsewhere = lab.path / "elsewhere"
    long = {"rockslab_detach": True, "rockslab_duration": "10m", "rockslab_results_dir": str(elsewhere)}
    played = play({"vars": long, "roles": ROLES}, "playbooks/stop.yml", {"roles": ROLES})
    assert played.code == 0, played.output
    (stopped,) = elsewhere.glob("*/results.json")
    assert json.loads(stopped.read_text())["hosts"]["a"]["state"] == "stopped"
    assert (list(lab.results_dir.iterdir()), played.results["state"]) == ([played.folder], "complete")
    assert "WARNING" not in played.output


@pytest.mark.nightly
def test_after_a_refused_start_collect_leaves_the_hosts_other_runs_alone(play, lab):
    theirs = {"rockslab_detach": True, "rockslab_label": "theirs"}
    (lab.path / "s.yml").write_text(SCENARIO.replace("use_existing_db: 1", "use_existing_db: 1, duration: 300"))
    probed = {"roles": ROLES[:4], "vars": theirs | {"rockslab_results_dir": str(lab.path / "theirs")}}
    try:
        assert play(probed).code == 0
        # As if the other run had begun after this one's survey.
        late_lock = {"ansible.builtin.set_fact": {"_rockslab_login": "{{ _rockslab_login | combine(taken) }}"}}
        taken = {"lock_name": json.loads(next(lab.path.glob("a/jobs/2*/job.json")).read_text())["lock"]}
        start = {"ansible.builtin.import_role": {"name": "bench"}}
        collect = {"ansible.builtin.import_role": {"name": "collect"}}
        tasks = [late_lock, {"block": [start], "always": [collect]}]
        free = {"rockslab_lock_name": taken["lock_name"] + "-free", "taken": taken}
        refused = play({"roles": ROLES[:3], "vars": free, "tasks": tasks})
        assert (refused.code, "in use by" in refused.output) == (2, True), refused.output
        assert list(lab.results_dir.glob("*-theirs")) == []
    finally:
        play("playbooks/stop.yml")


@pytest.mark.nightly
def test_ctrl_c_stops_a_run_whose_folders_are_variables_of_the_play(play, lab):
    folders = {"rockslab_state_dir": str(lab.path / "own"), "rockslab_results_dir": str(lab.path / "elsewhere")}
    process = play({"vars": folders | {"rockslab_duration": "2m"}, "roles": ROLES}, how=lab.start)
    read_until(process, "[3/3]")
    os.killpg(process.pid, signal.SIGINT)
    output = lab.finish(process).output
    (stopped,) = lab.path.glob("elsewhere/*/results.json")
    assert json.loads(stopped.read_text())["hosts"]["a"]["state"] == "stopped", output


@slow
def test_wipe_after_e_never_loses_against_the_inventory(play):
    played = play("playbooks/provision.yml", inventory={"rockslab_wipe": ["S1"]}, arguments=["-e", "wipe=false"])
    assert (played.code, "-e wipe would be ignored" in played.output) == (2, True), played.output


@pytest.mark.nightly
def test_a_loop_in_batches_makes_one_run_for_each_item(play, lab):
    (lab.path / "run.yml").write_text(yaml.safe_dump([{"import_role": {"name": role}} for role in ROLES]))
    loop = {"include_tasks": "run.yml", "loop": [1, 2], "vars": {"rockslab_threads": "{{ item }}", "threads": 9}}
    played = play({"serial": 1, "tasks": [loop]}, hosts="ab")
    assert played.code == 0, played.output
    runs = [json.loads(path.read_text())["measurements"] for path in sorted(lab.results_dir.glob("*/results.json"))]
    threads = [[re.search(r"--threads=(\d)", str(found["commands"][-1]))[1] for found in run] for run in runs]
    assert threads == [["1", "1"], ["2", "2"]]


@slow
def test_a_variable_that_probe_did_not_see_is_refused(play):
    probe, bench = {"role": "probe", "keys": 1000}, {"include_role": {"name": "bench"}, "vars": {"rockslab_threads": 2}}
    played = play({"vars": {"keys": 3000}, "roles": [probe, "build"], "tasks": [bench]})
    assert (played.code, played.folder) == (2, None)
    assert "`threads` was set after the role `probe` read it" in played.output


def test_a_refusal_that_concerns_all_hosts_is_printed_once(play):
    played = play("playbooks/bench.yml", hosts="abc", arguments=["-e", "rockslab_sise=fit"])
    assert (played.code, played.output.count("Did you mean 'rockslab_size'?")) == (2, 1), played.output


@slow
def test_a_plays_environment_reaches_builds_and_steps_and_no_password_is_stored(play, lab, db_bench):
    seen, program = lab.path / "seen", lab.path / "bin/db_bench"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$TOKEN $https_proxy ${{PREFIX:+build}} $*" >> {seen}\nexec {db_bench} "$@"\n')
    program.chmod(0o755)
    environment = {"https_proxy": "http://me:s3cret@proxy.invalid", "TOKEN": "s3cret", "MALLOC_ARENA_MAX": 2}
    binary = {"rockslab_rocksdb": str(program)}
    played = play({"environment": environment, "roles": ROLES}, inventory=binary)
    assert played.code == 0, played.output
    calls = seen.read_text().splitlines()
    assert all(call.startswith("s3cret http://me:s3cret@") for call in calls)
    assert [any(word in call for call in calls) for word in (" build ", "readrandom")] == [True, True]
    stored = [path for folder in (played.folder, lab.path / "cache") for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in stored if b"s3cret" in path.read_bytes()]
    facts = json.loads((played.folder / "a/facts.json").read_text())
    assert facts["system"]["environment"] == "MALLOC_ARENA_MAX=2 TOKEN"
    resumed = play({"roles": ROLES}, inventory=binary | {"rockslab_resume": "latest"})
    assert "That run began with another `environment`" in resumed.output
