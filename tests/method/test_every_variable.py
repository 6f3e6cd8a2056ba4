"""Each variable that decides what runs changes it on each suite, or is refused or named."""

import random
import subprocess
from functools import cache

import pytest

from rockslab.errors import LabError
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.plan.variables import all_variables, settings_from
from rockslab.request import catalog
from rockslab.request.model import SIZES
from rockslab.request.variables import Aspect
from tests.planning import host

SUITES = ["inmem", "flash", "nvme", "ycsb", "standard", "java", "qualify", "wiki-2022", "mixgraph", "replay"]
TWO_VALUES = {
    "rocksdb": ("7.8.3", "9.10.0"),
    "allocator": ("glibc", "tcmalloc"),
    "cxxflags": ("-O1", "-O3"),
    "compiler": ("g++-12", "clang++"),
    "settle": ("no", "yes"),
    "memory_share": ("20%", "all"),
    "keys": ("300k", "600k"),
    "duration": (3, 4),
    "threads": (3, 4),
    "instances": (2, 3),
    "variant": ("leveled", "universal"),
    "time_limit": ("1m", "2m"),
    "flags": ("seed=1", "seed=2"),
    "value_size": (300, 500),
    "options_file": ("{folder}/one.ini", "{folder}/two.ini"),
    "column_family": ("default", "users"),
    "rocksdb_options": ("max_open_files=111", "max_open_files=222"),
    "option_sets": ("max_open_files=111", "max_open_files=222"),
    "trace": ("{folder}/100.trace", "{folder}/200.trace"),
    "trace_db": ("/srv/one", "/srv/two"),
    "precondition": ("no", "yes"),
    "rocksdbjni": ("release", "source"),
    "leveldb": ("/opt/one/db_bench", "/opt/two/db_bench"),
    "leveldb_flags": ("histogram=0", "histogram=1"),
    "rate": ("1k", "2k"),
    "write_percent": (3, 4),
    "mix": ("read:70+insert:30", "read:60+insert:40"),
    "scan_length": (5, 6),
    "distribution": ("uniform", "zipfian"),
    "p99_limit": ("1ms", "2ms"),
}
OPTIONS = '[CFOptions "default"]\nmax_write_buffer_number=%d\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory, db_bench):
    folder = tmp_path_factory.mktemp("files")
    (folder / "one.ini").write_text(OPTIONS % 5)
    (folder / "two.ini").write_text(OPTIONS % 6)
    (folder / "families.ini").write_text(OPTIONS % 5 + (OPTIONS % 6).replace("default", "users"))
    for count in (100, 200):
        tracing = [
            f"--db={folder}/db",
            "--benchmarks=readrandom",
            f"--num={count}",
            f"--trace_file={folder}/{count}.trace",
        ]
        subprocess.run([db_bench, *tracing], check=True, capture_output=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        patch.setattr(catalog, "load", cache(catalog.load))
        yield folder


def outcome(folder, scenario, size, name, value):
    """What the hosts would build and run, and what the lab says of it."""
    variables = {"scenarios": scenario, "size": size, "baseline": False}
    variables |= {"trace": f"{folder}/100.trace"} if scenario == "replay" else {}
    variables |= {"options_file": f"{folder}/families.ini"} if name == "column_family" else {}
    request = make_request(settings_from(variables | {name: str(value).format(folder=folder)}))
    facts = host(free=1 << 50)
    plan = make_plan("run", request, size_request(request, [facts]), facts, builds={})
    commands = [
        (
            command.argv,
            command.files,
            command.conditions,
            command.inspections,
            command.time_limit_seconds,
            command.processes,
        )
        for series in plan.series
        for command in series.steps.values()
    ]
    return (commands, list(request.recipes())), " ".join(plan.cautions)


def changes_what_runs(folder, scenario, size, name):
    """If it does not, the variable must have been refused or named."""
    try:
        (first, _), (second, said) = (outcome(folder, scenario, size, name, value) for value in TWO_VALUES[name])
    except LabError:
        return False
    assert first != second or f"`{name}`" in said, f"{name} on {scenario} at size={size}"
    return first != second


def test_every_variable_of_the_work_and_the_build_has_its_values():
    deciding = {name for name, variable in all_variables().items() if variable.aspect in (Aspect.WORK, Aspect.BUILD)}
    assert deciding - TWO_VALUES.keys() == {"size"}, "a size only sets limits, which a small scenario may be within"


@pytest.mark.parametrize("name", TWO_VALUES)
def test_a_variable_changes_what_runs_or_is_refused_or_named(folder, name):
    dice = random.Random(name)
    changes = [
        changes_what_runs(folder, scenario.name, dice.choice(SIZES), name) for scenario in catalog.select(SUITES)
    ]
    assert any(changes), "a variable that is always refused is not tested"
