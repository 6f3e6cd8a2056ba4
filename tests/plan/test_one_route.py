"""What was asked is done, refused or named, and a rerun plans what the run planned."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from rockslab.errors import LabError
from rockslab.plan import stored
from rockslab.plan.offline import offline_plan
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request, settings_by_host
from rockslab.plan.sizing import size_request
from rockslab.redaction import redacted
from rockslab.report.terminal import show_results
from rockslab.request.settings import Settings
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.store import HostRecord, Run
from tests.planning import flags_of, host, planned
from tests.stored.test_verdicts import unpacked

TIMED_LOAD = """
flags: {num: 1000}
steps:
  load: {flags: {benchmarks: fillseq, threads: 1}}
  read: {flags: {benchmarks: readrandom, use_existing_db: 1, threads: 2}}
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("scenario") / "own.yml"
    path.write_text(TIMED_LOAD)
    return path


def read(**variables):
    return Settings.read({"baseline": False} | variables, "Variables")


def begun(each, hosts):
    request = make_request(next(iter(each.values())), settings_by_host(each), asked=())  # As from an inventory.
    return Run.begin(request, list(each)).but(works=tuple(size_request(request, hosts)))


def plans(request, works, hosts):
    return [make_plan("run", request, works, facts, builds={}) for facts in hosts]


def shown(run, hosts):
    """The summary of a run in which every timed step gave a figure."""

    def of_host(facts, plan):
        measurements = [
            Measurement(
                **series.model_dump(include={"scenario", "engine", "rocksdb", "build", "repeat", "deviations"}),
                **{"host": facts.name, "step": step.step, "benchmark": step.step, "valid": True},
                **{"point": step.point, "parameters": step.point, "metrics": {"ops_per_sec": 9.0, "seconds": 1.0}},
            )
            for series in plan.series
            for step in series.steps.values()
            if step.timed
        ]
        record = HostRecord(facts=facts, builds={}, plan=plan)
        return HostResults(name=facts.name, status={}, record=record, steps_left=(), measurements=measurements)

    found = tuple(map(of_host, hosts, plans(run.request, run.works, hosts)))
    return " ".join(show_results(Results(run=run, hosts=found)).split())


VARIABLES = st.fixed_dictionaries(
    {},
    optional={
        "threads": st.sampled_from([3, "1,2", "cores", "1,2xcores"]),
        "duration": st.sampled_from([5, "2m"]),
        "keys": st.sampled_from(["10k", "2M"]),
        "repeats": st.integers(1, 2),
        "share_loads": st.booleans(),
        "flags": st.sampled_from(
            ["value_size=[100,400]", "key_size=20,32", "cache_size=8M,64M bloom_bits=10", "num=5k,9k"]
        ),
        "variant": st.sampled_from(["universal", "leveled,blob"]),
    },
)


@settings(max_examples=40)
@given(
    scenario=st.sampled_from(["flash-seq", "flash-overwrite", "inmem-point-10k", "standard-readrandom", "own"]),
    size=st.sampled_from(["quick", "fit"]),
    first=VARIABLES,
    second=st.none() | VARIABLES,
)
def test_a_rerun_plans_what_the_run_planned_and_every_run_can_be_shown(own, scenario, size, first, second):
    hosts = [host(cpus=4).but(name="a"), host(cpus=8).but(name="b")]
    shared = {"scenarios": str(own) if scenario == "own" else scenario, "size": size}
    variables = [
        {name: given[name] for name in given if name != "variant" or "standard" in scenario}
        for given in (first, first if second is None else second)
    ]
    try:
        run = begun({facts.name: read(**shared, **given) for facts, given in zip(hosts, variables, strict=True)}, hosts)
    except LabError as error:
        assume("disagree" not in str(error))
        raise
    kept = Run.read_stored(redacted(run.plain()), "run.json")
    request, works = stored.again(kept.request, kept.works, Settings(rerun="earlier"))
    assert plans(request, size_request(request, hosts, works), hosts) == plans(run.request, run.works, hosts)
    assert "valid" in shown(kept, hosts)


def test_a_sweep_that_was_stored_by_the_first_release_is_repeated_at_its_own_points(tmp_path):
    run = unpacked("fleet-ab-sweep", tmp_path).run()
    request, works = stored.again(run.request, run.works, Settings(rerun="earlier", baseline="no"))
    reads = [list(series.steps.values())[-1] for series in offline_plan(request, works).series]
    assert {(step.flags["threads"], step.point["threads"]) for step in reads} == {("1", "1"), ("2", "2")}


@pytest.mark.parametrize(
    ("flag", "values", "leveldb"), [("value_size", "[100,400]", "100,400"), ("key_size", "20,32", "4,16")]
)
def test_a_sweep_of_the_entry_reaches_leveldb_too(flag, values, leveldb):
    series = planned("flash-seq", flags=f"{flag}={values}", baseline="no")
    steps = [step for found in series if found.engine == "leveldb" for step in found.steps.values()]
    assert ",".join(step.point[flag] for step in steps) == values.strip("[]")
    assert ",".join(step.flags[flag.replace("key_size", "key_prefix")] for step in steps) == leveldb


def test_a_load_is_not_labelled_with_threads_that_it_did_not_use(own):
    series = planned(own, threads="1,2", flags="value_size=[100,400]", settle="no", baseline="no")
    assert {tuple(tuple(step.point) for step in found.steps.values()) for found in series} == {
        (("value_size",), ("threads", "value_size"))
    }


def test_threads_by_cores_follow_each_host(own):
    hosts = [host(cpus=4).but(name="a"), host(cpus=16).but(name="b", cores=8)]
    run = begun(dict.fromkeys("ab", read(scenarios=str(own), threads="2xcores")), hosts)
    assert [flags_of(plan.series[0])["read"]["threads"] for plan in plans(run.request, run.works, hosts)] == ["8", "16"]
    assert "Note (b): threads=2xcores is 16 here." in shown(run, hosts)


def test_the_summary_names_the_host_that_lowered_everyones_threads(own):
    hosts = [host(cpus=1).but(name="small"), host(cpus=8).but(name="big")]
    summary = shown(begun(dict.fromkeys(["small", "big"], read(scenarios=str(own))), hosts), hosts)
    assert "size=quick set threads 2 → 1 (at most one for each CPU of small, the smallest host)" in summary


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"threads": "1,2", "flags": "threads=4"}, "threads=1,2 and flags=threads=4 disagree"),
        ({"keys": "1M", "flags": "num=2M"}, "disagree"),
        ({"duration": "60,120"}, r"Write 60120 or -e 'flags=duration=\[60,120\]'"),
        ({"duration": "1h30"}, "Write 1h30m or 1h30s"),
        ({"keys": "1.000"}, "Write 1000 or 1"),
        ({"keys": 1.000}, "Write 1000 or 1"),
        ({"keys": "100,400"}, "Write 100400 or"),
        ({"flags": "value_size=100,400"}, r"Write 100400 or \[100,400\]"),
        ({"flags": "duration=-1"}, "never end"),
    ],
)
def test_a_value_with_two_readings_or_none_is_refused(own, variables, message):
    with pytest.raises(LabError, match=message):
        planned(own, **variables)


@pytest.mark.parametrize(("typed", "said"), [("100,400", "the values [100, 400]"), ("10,240", "the number 10240")])
def test_a_reading_that_the_manual_promises_is_printed(lab, own, typed, said):
    (lab.path / "mine.yml").write_text(f"extends: {own}\nflags: {{value_size: '{typed}'}}")
    assert f"note: value_size={typed} was read as {said}" in lab.cli("render", lab.path / "mine.yml").stderr


def test_too_many_steps_are_refused_before_any_is_sized(tmp_path, monkeypatch):
    steps = "".join(f"  s{index}: {{flags: {{benchmarks: readrandom}}}}\n" for index in range(100))
    (tmp_path / "long.yml").write_text(f"steps:\n{steps}")
    monkeypatch.setattr("rockslab.plan.sweep._with_values", lambda *_: pytest.fail("a point was made"))
    with pytest.raises(LabError, match="over 10,000 steps"):
        planned(tmp_path / "long.yml", threads=list(range(1, 257)), baseline="no")


def test_a_variable_that_names_the_run_must_be_equal_on_all_hosts():
    with pytest.raises(LabError, match="`rocksdb` differs between a and b"):
        settings_by_host({"a": read(rocksdb="7.8.3"), "b": read(rocksdb="9.10")})


@pytest.mark.parametrize(
    ("scenario", "variables", "message"),
    [
        ("steps: {load: {env: {LD_PRELOAD: x.so}, flags: {benchmarks: fillseq}}}", {}, "LD_PRELOAD"),
        ("steps: {load: {flags: {benchmarks: fillseq}}}", {"compiler": "reboot"}, "-e compiler=reboot"),
    ],
)
def test_a_run_from_elsewhere_chooses_no_program(tmp_path, scenario, variables, message):
    (tmp_path / "s.yml").write_text(scenario)
    run = begun({"a": read(scenarios=str(tmp_path / "s.yml"), **variables)}, [host()])
    with pytest.raises(LabError, match=message):
        stored.again(run.request, run.works, Settings())
    assert stored.again(run.request, run.works, Settings(), is_own=True)[1] == list(run.works)
