"""A variable is applied, refused or named; and `render` and completion take them all."""

import json
import os
import subprocess

import pytest

from rockslab.errors import LabError
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request, settings_by_host
from rockslab.plan.stored import refuse_changes
from rockslab.plan.variables import all_variables, settings_from
from rockslab.request.settings import Settings
from rockslab.results import older_formats
from tests.lab import BIN
from tests.stored.commands import cli

READ = "standard-readrandom"


def plan_of(scenarios, asked=None, **variables):
    return offline_plan(make_request(settings_from({"scenarios": scenarios} | variables), asked=asked))


def commands(plan):
    return [step.shell_line for series in plan.series for step in series.steps.values()]


def notes(plan):
    return " ".join(plan.cautions)


UNAPPLIED = [
    (READ, "column_family", "users"),
    ("inmem-point-10k", "memory_share", "10%"),
    (READ, "rate", "20k"),
    (READ, "p99_limit", "5ms"),
    (READ, "distribution", "ubuntu"),
    (READ, "trace", "/no/such.trace"),
    (READ, "time_limit", "1h"),
    (READ, "leveldb_flags", "histogram=1"),
    ("inmem-point-10k", "precondition", "yes"),
    ("standard-fillseq", "threads", "best"),
    ("standard-fillseq", "threads", "1,2"),
    ("standard-fillseq", "duration", "auto"),
    ("standard-fillseq", "settle", "10%"),
    ("ycsb-a", "trace", "/no/such.trace"),
    ("ycsb-a", "variant", "universal"),
    ("java-get", "options_file", "/no/such/OPTIONS"),
    ("java-get", "compiler", "clang++"),
    ("qualify", "keys", "5k"),
    ("qualify", "rocksdb", "9.10.0"),
    ("qualify", "compiler", "clang++"),
]


@pytest.mark.parametrize(("scenario", "name", "value"), UNAPPLIED)
def test_a_variable_that_nothing_applies_is_refused_or_from_an_inventory_is_named(scenario, name, value):
    with pytest.raises(LabError, match=f"No scenario of this run applies `{name}`, which needs"):
        plan_of(scenario, **{name: value})
    plan = plan_of(scenario, asked=(), **{name: value})
    assert f"`{name}` does not apply to {scenario}, because it needs" in notes(plan)
    assert commands(plan) == commands(plan_of(scenario))


@pytest.mark.parametrize(("name", "value"), [("threads", 4), ("duration", 5), ("settle", "yes"), ("keys", "5k")])
def test_the_replay_of_a_copied_database_has_no_threads_no_duration_and_no_load(name, value):
    with pytest.raises(LabError, match=f"applies `{name}`"):
        plan_of("replay", trace="my.trace", trace_db="/srv/db", **{name: value})


def test_a_variable_that_only_some_scenarios_apply_is_named_with_the_others():
    plan = plan_of(f"{READ},ycsb-a", rate=4321)
    assert f"`rate` does not apply to {READ}, because it needs the engine paced." in notes(plan)
    assert {series.scenario for series in plan.series if "=4321" in series.steps[max(series.steps)].shell_line} == {
        "ycsb-a"
    }


@pytest.mark.parametrize(
    ("scenario", "variables"),
    [
        ("java-get", {"keys": 500, "threads": 2}),
        ("qualify", {"threads": 3, "duration": 7}),
        ("flash-random", {"time_limit": "1h", "leveldb_flags": "histogram=1"}),
        ("standard-fillseq", {"settle": "no", "baseline": "no", "share_loads": "no"}),
    ],
)
def test_a_variable_that_applies_or_only_switches_off_gets_no_note(scenario, variables):
    assert "does not apply" not in notes(plan_of(scenario, **variables))


def test_an_engine_that_reads_no_extra_refuses_it(tmp_path):
    (tmp_path / "mine.yml").write_text(f"extends: {READ}\nextra: {{colour: red}}")
    with pytest.raises(LabError, match="`colour` in `extra`, and db_bench reads nothing there"):
        plan_of(str(tmp_path / "mine.yml"))


def test_an_engines_variable_is_checked_by_its_type():
    with pytest.raises(LabError, match="Variables: `rate`: 'fast' is neither a whole number"):
        plan_of("ycsb-a", rate="fast")


def test_every_value_that_a_shell_offers_can_be_read():
    for name, variable in Settings.declared().items():
        for value in variable.choices:
            assert name in Settings.read({name: value}, "Variables").as_variables(with_defaults=True)
    assert all(variable.help.endswith(".") for variable in all_variables().values())


def test_hosts_may_differ_only_where_the_declaration_says_so():
    assert len(settings_by_host({"a": Settings(), "b": settings_from({"threads": "1,2", "rate": 5})})) == 2
    with pytest.raises(LabError, match="`baseline` differs between a and b"):
        settings_by_host({"a": Settings(), "b": Settings(baseline=False)})


@pytest.mark.parametrize(("name", "value"), [("size", "quick"), ("duration", "auto"), ("threads", "1,2"), ("rate", 5)])
def test_a_rerun_takes_a_variable_of_the_work_only_with_its_stored_value(name, value):
    given = settings_from({name: value, "label": "again"})
    refuse_changes(settings_from({name: value}), given)
    with pytest.raises(LabError, match=f"`{name}` cannot be set"):
        refuse_changes(Settings(size="fit"), given)


def test_a_stored_run_keeps_the_baseline_that_it_held_among_the_engines_variables():
    document = older_formats.run({"request": {"settings": {"engine_variables": {"baseline": "no", "rate": "5"}}}})
    stored = Settings.read_stored(document["request"]["settings"], "run.json")
    assert stored.as_variables() == {"baseline": False, "rate": "5"}


def test_render_takes_a_variable_in_each_form_of_ansible_playbook(tmp_path):
    (tmp_path / "vars.yml").write_text("keys: 30k\nrate: 1234\n")
    forms = [
        ["-e", "keys=30k rate=1234"],
        ["--keys", "30k", "-e", "rate=1", "-e", "rate='1234'"],
        ["-e", "{keys: 30000, rockslab_rate: 1234}", "-e", "rate=1"],
        ["-e", json.dumps({"keys": "30k", "rate": 1234, "mix": None})],
        ["-e", f"@{tmp_path / 'vars.yml'}"],
    ]
    (printed,) = {cli("render", "ycsb-a", *form).stdout for form in forms}
    assert "--rate=1234 " in printed
    assert "--keys=30000 " in printed


def test_render_applies_a_hosts_folder_and_prefix_and_names_what_needs_a_host():
    done = cli("render", READ, "-e", "data_dir=/srv/fast command_prefix='nice -n 5'", "-e", "{tuning: {cpus: 0}}")
    assert done.stdout.startswith("nice -n 5 ")
    assert "--db=/srv/fast/" in done.stdout
    assert "`tuning` needs a real host" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-e", "treads=2"], "Did you mean 'threads'"),
        (["-e", "threads"], "needs name=value"),
        (["-e", "label='open"], "not complete"),
        (["-e", "{keys: "], "not plain YAML"),
        (["-e", "[1]"], "holds no `name: value` pairs"),
        (["-e", "@/no/such.yml"], "cannot be read"),
        (["-e", "keys={{ many }}"], "holds a template"),
        (["-e", "keys=5k", "--keys", "6k"], "disagree"),
        (["-e", "rerun=latest"], "`rerun` cannot be set"),
        (["-e", "rate=4000"], "applies `rate`"),
        (["-e", "thresholds=randread_iops=5"], "applies `thresholds`"),
    ],
)
def test_render_refuses_what_it_would_not_apply(arguments, message):
    with pytest.raises(LabError, match=message):
        cli("render", READ, *arguments)


@pytest.mark.parametrize(
    ("shell", "words", "offered"),
    [
        ("bash", "render x -e rocksdb_", ["rocksdb_options=", "rocksdb_repo="]),
        ("bash", "render x -e detach =", ["yes", "no"]),
        ("bash", "bisect -e keys = 5k -e distribution = z", ["zipfian"]),
        ("fish", "render x -e size=p", ["size=published"]),
    ],
)
def test_a_shell_completes_names_and_then_values(shell, words, offered):
    position = len(words.split()) if shell == "bash" else words.split()[-1]
    asked = {"_ROCKSLAB_COMPLETE": f"{shell}_complete", "COMP_WORDS": f"rockslab {words}", "COMP_CWORD": str(position)}
    done = subprocess.run([BIN / "rockslab"], env=os.environ | asked, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [f"plain,{word}" for word in offered]
