import random
from collections import Counter

import pytest

from rockslab.actions.profiling import refusal
from rockslab.analysis.profiles.recorded import Recorded, read_event
from rockslab.analysis.profiles.stacks import Differential, Profile, read_stacks
from rockslab.errors import LabError
from rockslab.host.conditions.cpu_profile import fold
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.report.profiles import recorded_html
from rockslab.request.settings import Settings
from tests.planning import host

SCRIPT = """\
rocksdb:low 0    1001001 cpu-clock:pppH:
\tffffffff81809995 fdget ([kernel.kallsyms])
\t          100057 std::function<void (int)>::operator() (/opt/my lab (2)/db_bench)
\t           352b0 [unknown] (/usr/lib/librocksdb.so.7.8.3)
\t           28a96 [unknown] (/usr/lib/librocksdb.so.7.8.3)

db_bench    1001001 cpu-clock:pppH:

"""


def profile(weights, operations=None, build="A"):
    stacks = {("thread", name): weight for name, weight in weights.items()}
    return Profile("host", "title", build, "step", stacks, "ns", sum(weights.values()), operations, file=build)


def plan_of(**variables):
    request = make_request(Settings.read({"rocksdb": "7.8.3,9.10.0", "repeats": 3} | variables, "Variables"))
    return make_plan("run", request, size_request(request, [host()]), host(), builds={})


def test_perf_output_becomes_stacks_that_do_not_depend_on_the_build():
    weights, events = fold(SCRIPT.splitlines(keepends=True))
    assert events == {"cpu-clock:pppH": 2}
    assert read_stacks(f"{stack} {weight}\n" for stack, weight in weights.items()) == {
        ("rocksdb:low", "[librocksdb.so]", "std::function<void (int)>::operator()", "fdget_[k]"): 1001001,
        ("db_bench", "[unknown]"): 1001001,
    }
    assert read_stacks(["a;f.isra.0 1", "a;f [clone .cold] 2", "a;f.part.0.cold 4"]) == {("a", "f"): 7}


@pytest.mark.parametrize(
    ("event", "unit", "has_kernel"),
    [
        ("cpu-clock:pppH", "ns", True),
        ("cpu-clock:pppuH", "ns", False),
        ("cpu-clock", "ns", True),
        ("task-clock:uppp", "ns", False),
        ("cycles:P", "cycles", True),
        ("cpu_core/cycles/Pu", "cycles", False),
        ("cpu_atom/cycles/", "cycles", True),
    ],
)
def test_the_event_gives_the_unit_and_tells_whether_the_kernel_was_sampled(event, unit, has_kernel):
    assert read_event(event) == (unit, has_kernel)


def test_a_function_that_only_lost_share_has_not_changed():
    before, after = profile({"get": 9000, "hash": 1000}, 1000), profile({"get": 4500, "hash": 5500}, 500)
    assert Differential(before, after).changes() == [("hash", 1, 11)]


def test_sampling_noise_alone_hardly_ever_names_a_function():
    chance, names = random.Random(1), [f"f{rank}" for rank in range(1, 301)]
    weights = [1 / rank for rank in range(1, 301)]
    draws = [profile(Counter(chance.choices(names, weights, k=3000)), 1000) for _ in range(200)]
    assert sum(bool(Differential(*draws[at : at + 2]).changes()) for at in range(0, 200, 2)) <= 5


def test_the_extra_repeat_leaves_the_measured_series_alone_and_profiles_only_timed_steps():
    plain, plan = plan_of(scenarios="standard-readrandom"), plan_of(scenarios="standard-readrandom", profile="cpu")
    assert (plan.series, plain.profiled) == (plain.series, ())
    assert [series.rocksdb for series in plan.profiled] == ["7.8.3", "9.10.0"]
    commands = [command for series in plan.profiled for command in series.steps.values()]
    assert all(command.timed == ("cpu_profile" in command.conditions) for command in commands)


def test_a_profile_of_an_unknown_kind_is_refused():
    with pytest.raises(LabError, match="Use profile=cpu"):
        plan_of(scenarios="standard-readrandom", profile="heap")


def test_the_refusal_names_the_setting_that_forbids_perf():
    assert "sysctl kernel.perf_event_paranoid=2" in refusal("Error: Access is limited.", "4", has_root=False)
    assert "PERFMON" in refusal("Error: No permission.", "4", has_root=True)


def test_a_symbol_is_text_on_the_page():
    pair = [profile({'<script>"x': 1000, "b": weight}, 10, build) for build, weight in (("A", 10), ("B", 900))]
    assert '<script>"x' not in recorded_html(Recorded(pair, []))
