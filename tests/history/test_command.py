import json
import shlex
import shutil

import pytest
from click.testing import CliRunner

from rockslab.cli import lab
from rockslab.errors import LabError
from rockslab.request.settings import Settings
from tests.benchmarks.generated_fleet import Machine
from tests.history.nights import commit, history, store_night, store_nights

BROKEN_AND_FIXED = [1, 1, 1, 0.8, 0.8, 0.8, 1, 1, 1]


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    """Each night has a new commit. The kernel changes with the fault."""
    root = tmp_path_factory.mktemp("nights")
    for night, speed in enumerate(BROKEN_AND_FIXED):
        machines = [Machine("localhost", speed, {"kernel": "6.1" if night < 3 else "6.8"})]
        store_night(root, night, machines, rocksdb=commit(night), rocksdb_repo="/src/my rocksdb", keys="2M")
    return sorted(root.iterdir())


def steps(found):
    return [(change["run"], pytest.approx(change["change"], abs=0.03)) for change in found["changes"]]


def test_a_fault_and_its_fix_are_found_with_what_else_changed(nights):
    status, found = history(nights[0].parent, "nightly")
    assert (status, steps(found)) == (0, [(nights[3].name, -0.2), (nights[6].name, 0.25)])
    fault, fix = found["changes"]
    assert (fault["scenario"], fault["metric"]) == ("inmem-point-10k", "ops_per_sec")
    assert fault["also_changed"] == [
        {"what": "commit", "before": commit(2)[:12], "after": commit(3)[:12]},
        {"what": "kernel", "before": "6.1", "after": "6.8"},
    ]
    assert [suspect["what"] for suspect in fix["also_changed"]] == ["commit"]


def bisect_arguments(change):
    return lab.get_command(None, "bisect").make_context("bisect", shlex.split(change["bisect"])[2:]).params


def test_the_bisect_command_repeats_the_work_between_the_two_commits(nights):
    given = bisect_arguments(history(nights[0].parent)[1]["changes"][0])
    assert (given["good"], given["bad"], given["repo"]) == (commit(2)[:12], commit(3)[:12], "/src/my rocksdb")
    assert (given["scenario"], given["step"], given["extra_vars"]) == ("inmem-point-10k", "read", ("keys=2000000",))


def test_the_bisect_command_of_a_sweep_has_only_its_own_point(tmp_path):
    for night, speed in enumerate([1, 1, 1, 0.5, 0.5]):
        machines = [Machine("db7", speed)]
        store_night(tmp_path, night, machines, rocksdb=commit(night), threads="1,2", flags="value_size=[100,400]")
    changes = history(tmp_path)[1]["changes"]
    assert len(changes) == 4
    for change in changes:
        given = bisect_arguments(change)
        settings = Settings.read(dict(text.split("=", 1) for text in given["extra_vars"]), "bisect")
        assert {"threads": str(settings.threads), **settings.flags} == change["parameters"]
        assert given["limit"] == ("db7",)


@pytest.mark.parametrize(("count", "status"), [(4, 3), (5, 1), (6, 1), (7, 0), (8, 0), (9, 0)])
def test_the_gate_doubts_the_first_bad_night_and_fails_from_the_second_until_a_good_one(nights, count, status):
    assert history(nights[0].parent, *reversed(nights[:count]), "--threshold", "5%")[0] == status


def test_the_gate_passes_a_loss_below_the_threshold_and_an_accepted_level(tmp_path):
    names = store_nights(tmp_path, [1] * 4 + [0.8] * 4)
    assert history(tmp_path, "--threshold", "10%")[0] == 1
    assert history(tmp_path, "--threshold", "30%")[0] == 0
    for since in (names[4], "2020-01-05"):
        assert history(tmp_path, "--threshold", "10%", "--since", since)[0] == 0


def test_a_lower_figure_is_no_regression_where_lower_is_better(tmp_path):
    store_nights(tmp_path, [0.8] * 3 + [1] * 3)
    status, found = history(tmp_path, "--threshold", "5%", "--metric", "micros_per_op")
    assert (status, found["changes"][0]["change"]) == (0, pytest.approx(-0.2, abs=0.03))


def test_work_that_is_no_longer_run_stops_failing_the_gate(tmp_path):
    store_nights(tmp_path, [1, 1, 1, 0.8, 0.8])
    store_night(tmp_path, 5, keys="3M")
    assert history(tmp_path, "--threshold", "5%")[0] == 1
    store_night(tmp_path, 9, keys="3M")
    status, found = history(tmp_path, "--threshold", "5%")
    assert (status, len(found["gate"]["doubts"]), len(found["gate"]["notes"])) == (3, 1, 1), "the new work is young"


def test_a_slow_decline_is_a_drift_and_fails_the_gate(tmp_path):
    store_nights(tmp_path, [1 - 0.005 * night for night in range(30)])
    status, found = history(tmp_path, "--threshold", "5%")
    assert (status, found["changes"], len(found["drifts"])) == (1, [], 1)


@pytest.mark.parametrize(
    "other",
    [
        {"keys": "3M"},
        {"flags": "value_size=400"},
        {"machines": [Machine("big", 2, {"cpu_model": "Another CPU"})]},
        {"machines": [Machine("big", 2, {"memory_bytes": 2**39})]},
    ],
    ids=["keys", "flags", "cpu", "memory"],
)
def test_other_work_or_another_kind_of_host_is_no_change(tmp_path, other):
    for night in range(8):
        store_night(tmp_path, night, **({"machines": 2} | other if night >= 4 else {}))
    found = history(tmp_path)[1]
    assert (found["changes"], len({track["title"] for track in found["measurements"]})) == ([], 2)
    assert len(history(tmp_path, "latest")[1]["runs"]) == 4


def test_a_new_drive_is_a_change_but_alternating_drives_are_two_measurements(tmp_path):
    old, new = [Machine("db1")], [Machine("db1", 1.5, drive={"model": "New SSD", "firmware": "2.0"})]
    store_nights(tmp_path / "swapped", [old] * 3 + [new] * 3)
    (change,) = history(tmp_path / "swapped")[1]["changes"]
    assert ({suspect["what"] for suspect in change["also_changed"]}, change["bisect"]) == (
        {"drive_model", "drive_firmware"},
        None,
    )
    store_nights(tmp_path / "alternating", [old, new] * 4)
    assert [len(track["values"]) for track in history(tmp_path / "alternating")[1]["measurements"]] == [4, 4]


def test_the_builds_of_a_nightly_a_b_run_are_followed_apart(tmp_path):
    for night in range(4):
        store_night(tmp_path, night, rocksdb=f"7.8.3,{commit(night)}")
    assert [len(track["values"]) for track in history(tmp_path)[1]["measurements"]] == [4, 4]


def test_a_label_means_its_runs_and_only_picks_a_host(tmp_path):
    store_nights(tmp_path, [[Machine("db1"), Machine("db2"), Machine("db3", speed)] for speed in (1, 1, 1, 0.5, 0.5)])
    store_night(tmp_path, 6, 0.1, label="experiment")
    assert len(history(tmp_path, "nightly")[1]["runs"]) == 5
    (of_all,) = history(tmp_path, "nightly")[1]["changes"]
    (of_one,) = history(tmp_path, "nightly", "--only", "host=db3")[1]["changes"]
    assert (1 + of_all["change"], 1 + of_one["change"]) == pytest.approx((0.5 ** (1 / 3), 0.5), rel=0.02)


def test_damaged_copied_and_unfinished_runs_change_nothing_and_are_named(nights, tmp_path):
    root = shutil.copytree(nights[0].parent, tmp_path / "results")
    shutil.copytree(nights[0], root / "zz-copy")
    (store_night(root, 10) / "run.json").write_text("{")
    (store_night(root, 11) / "run.json").write_text("[]")
    store_night(root, 12, [Machine("localhost", error="No route to host.")])
    status, found = history(root, "--threshold", "5%")
    assert (status, steps(found)) == (3, steps(history(nights[0].parent)[1]))
    assert sum("is left out" in note for note in found["notes"]) == 2
    assert "No route to host" in found["gate"]["doubts"][-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nigthly"], "Did you mean 'nightly'"),
        (["--metric", "ops_per_second"], "ops_per_sec"),
        (["--since", "yesterday"], "neither a date"),
        (["--since", "2031-01-01"], "No run is as new"),
        (["--since", "2020-01-08", "--threshold", "5%"], "needs 4 runs"),
        (["--metric", "cpus_used", "--threshold", "5%"], "neither better nor worse"),
    ],
)
def test_bad_input_is_refused(nights, arguments, message):
    with pytest.raises(LabError, match=message):
        history(nights[0].parent, *arguments)


def test_the_terminal_gives_the_answer_first_and_the_next_command(nights):
    text = CliRunner().invoke(lab.get_command(None, "history"), [str(nights[0].parent)]).stdout
    assert text.splitlines()[1] == "Found 2 changes. Nothing is clearly worse now than it was before."
    assert "2020-01-04 00:00: inmem-point-10k became" in text
    assert f"Next: rockslab bisect inmem-point-10k --good {commit(2)[:12]}" in text


def test_a_comparison_of_many_nights_points_to_their_history(nights):
    def advises(*runs):
        done = CliRunner().invoke(lab.get_command(None, "compare"), [*map(str, runs), "--json"])
        return "`rockslab history nightly`" in " ".join(json.loads(done.stdout)["answer"]["caveats"])

    assert advises(*nights)
    assert not advises(*nights[2:4])


def test_the_page_draws_each_run_and_keeps_text_as_text(tmp_path, browser):
    attack = "</script><img src=x onerror=document.title='broken'>"
    kernels = [Machine("localhost"), Machine("localhost", 0.7, {"kernel": attack})]
    names = store_nights(tmp_path, [kernels[:1]] * 3 + [kernels[1:]] * 3)
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto("file://" + history(tmp_path)[1]["page"])
    chart = page.locator(".u-over")
    chart.hover(position={"x": chart.bounding_box()["width"] - 5, "y": 20})
    assert page.locator("output").inner_text().startswith(names[-1])
    assert (errors, page.locator("img").count(), attack in page.locator(".track").inner_text()) == ([], 0, True)
