"""However a job ends, the knobs go back."""

import json
import os
import signal
from pathlib import Path

import pytest

TUNED = ["performance", "performance", "never", "0", "mq-deadline", "16"]
WAIT = "touch begun; exec sleep 100"


def knobs(host, **changes):
    values = {
        "governor": "performance",
        "transparent_hugepages": "never",
        "swappiness": "0",
        "scheduler": "mq-deadline",
        "read_ahead_kib": "16",
    }
    volume = {"path": str(host.volume), "mount_point": str(host.volume), "fstype": "ext4"}
    return {"tuned_knobs": {"values": values | changes, "volumes": [volume]}}


@pytest.fixture
def untuned(host):
    (host.queue / "scheduler").write_text("none")
    (host.queue / "nr_requests").write_text("77")
    return host.knobs()


@pytest.fixture
def running(host, untuned):
    job, runner = host.start_job(WAIT, knobs(host))
    with runner:
        try:
            host.wait_for((job / "raw/step/begun").exists)
            assert host.knobs()[:6] == TUNED
            yield job, runner
        finally:
            runner.terminate()


def kill_with_its_guard(runner):
    children = Path(f"/proc/{runner.pid}/task/{runner.pid}/children").read_text().split()
    runner.send_signal(signal.SIGSTOP)
    for child in children:
        os.kill(int(child), signal.SIGKILL)
    runner.kill()
    runner.communicate()


def status(job):
    return json.loads((job / "status.json").read_text())


@pytest.mark.parametrize("ending", ["exit 0", "exit 1", "kill -SEGV $$"])
def test_knobs_hold_during_a_step_and_are_back_after_it(host, untuned, ending):
    job, runner = host.start_job(f"cat /proc/sys/vm/swappiness; {ending}", knobs(host))
    runner.communicate()
    assert (job / "raw/step/stdout").read_text() == "0"
    assert host.knobs() == untuned
    assert not (job / "tuning.json").exists()


@pytest.mark.parametrize("blow", [signal.SIGTERM, signal.SIGKILL])
def test_knobs_are_back_at_once_after_a_stop_or_a_kill(host, untuned, running, blow):
    _, runner = running
    runner.send_signal(blow)
    runner.communicate()
    assert host.knobs() == untuned


def test_next_look_at_the_job_restores_them_if_the_guard_was_killed_too(host, untuned, running):
    job, runner = running
    kill_with_its_guard(runner)
    assert host.knobs()[:6] == TUNED
    surveyed = host.call("probe.survey", f"survey([], {{}}, [], 'rockslab-test-{runner.pid}', {str(job.parent)!r})")
    assert (surveyed["system"]["governor"], surveyed["system"]["swappiness"]) == ("powersave, schedutil", "60")
    assert host.call("runner.jobs", f"follow({str(job)!r})")["state"] == "lost"
    assert host.knobs() == untuned


def test_journal_of_an_earlier_boot_is_not_replayed_on_whichever_drive_has_the_name_now(host, running):
    job, runner = running
    kill_with_its_guard(runner)
    journal = json.loads((job / "tuning.json").read_text())
    (job / "tuning.json").write_text(json.dumps(journal | {"boot": "an earlier one"}))
    host.call("runner.jobs", f"follow({str(job)!r})")
    assert host.knobs()[:6] == TUNED


def test_knob_that_will_not_go_back_is_reported_and_the_others_still_do(host, untuned, running):
    job, runner = running
    host.run("mount", "-o", "remount,bind,ro", "/proc/sys/vm/swappiness")
    runner.terminate()
    runner.communicate()
    assert "echo 60 > /proc/sys/vm/swappiness" in status(job)["error"]
    assert host.knobs() == [*untuned[:3], "0", *untuned[4:]]


def test_value_that_the_kernel_turns_down_undoes_those_before_it_and_runs_nothing(host, untuned):
    job, runner = host.start_job("true", knobs(host, scheduler="no-such"))
    runner.communicate()
    assert "did not take the value no-such" in status(job)["error"]
    assert host.knobs() == untuned
    assert not list((job / "raw").iterdir())


def test_drive_under_a_missing_mount_is_not_tuned(host, untuned):
    host.run("mkdir", host.volume / "inner")
    conditions = knobs(host)
    inner = str(host.volume / "inner")
    conditions["tuned_knobs"]["volumes"][0].update(path=inner, mount_point=inner)
    job, runner = host.start_job("true", conditions)
    runner.communicate()
    assert "Mount it again" in status(job)["error"]
    assert host.knobs() == untuned


def test_volume_that_awaits_provisioning_lies_on_its_named_drives_and_not_on_its_parents(host):
    disk, ram = (str(host.volume / name) for name in ("disk", "ram"))
    drive_paths = {disk: [f"/dev/{host.drive}"], ram: []}
    found = host.call(
        "probe.survey", f"survey({[disk, ram]}, {drive_paths}, [], 'rockslab-test-{host.drive}', '/none')"
    )
    assert [volume["drives"] for volume in found["volumes"]] == [[host.drive], []]
