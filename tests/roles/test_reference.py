"""The roles' argument specs and defaults, and the manual's tables, say what the declarations say."""

import re

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from rockslab import PACKAGE, ROOT
from rockslab.cli.reference import generated_files
from rockslab.plan.variables import all_variables
from rockslab.request.settings import HostSettings


def options_of(entry_point):
    role, _, entry = entry_point.partition("/")
    specs = yaml.safe_load((ROOT / "roles" / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    return specs[entry or "main"]["options"]


def complaints(entry_point, given):
    return ArgumentSpecValidator(options_of(entry_point)).validate(given).error_messages


ENTRY_POINTS = sorted({entry_point for variable in all_variables().values() for entry_point in variable.roles})


def test_the_generated_files_are_current():
    stale = [str(path) for path, text in generated_files().items() if not path.exists() or path.read_text() != text]
    assert not stale, "Run `make format`."


@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_a_role_has_its_variables_and_takes_its_own_null_defaults(entry_point):
    wanted = {f"rockslab_{name}" for name, variable in all_variables().items() if entry_point in variable.roles}
    defaults = yaml.safe_load((ROOT / "roles" / entry_point.partition("/")[0] / "defaults/main.yml").read_text())
    assert options_of(entry_point).keys() == wanted
    assert {defaults[name] for name in wanted} == {None}
    assert complaints(entry_point, dict.fromkeys(wanted)) == []


def test_every_variable_that_an_action_reads_is_declared():
    source = " ".join(path.read_text() for path in PACKAGE.rglob("actions/**/*.py"))
    read = set(re.findall(r'\.setting\("(\w+)"', source))
    assert "suite" in read
    assert read <= all_variables().keys()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("size", ["Quick"]),
        ("keys", ["500M", 20000, 5e8]),
        ("duration", ["1h30m", "auto", 10]),
        ("threads", [8, "1,2,4", [1, 2], "best"]),
        ("rocksdb", [7.8, "7.10,system", ["7.8.3", 9.1]]),
        ("compiler", ["g++-13", ["g++", "clang++"]]),
        ("settle", [True, "10%", {"overwrite": "10%"}]),
        ("precision", ["2%", 0.02]),
        ("flags", ["--sync 0", {"sync": 0}, ["--sync=0"]]),
        ("detach", ["No", "yes", True, 1]),
        ("command_prefix", ["numactl --cpunodebind=0", ["nice", "-n", 5]]),
        ("mix", ["read:90+scan:10", {"read": 90, "scan": 10}]),
        ("rocksdb_options", ["a=1;b=2", {"a": 1}]),
        ("tuning", [False, "no", {"cpus": "0-7"}]),
        ("leveldb", [1.23, "/opt/db_bench"]),
    ],
)
def test_ansible_takes_a_value_in_every_form_that_the_lab_reads(name, values):
    for value in values:
        assert complaints("probe", {f"rockslab_{name}": value}) == complaints("probe", {name: value}) == []


@pytest.mark.parametrize(("name", "value"), [("detach", "perhaps"), ("scenarios", {"name": "inmem"})])
def test_ansible_refuses_a_value_of_another_type(name, value):
    assert complaints("probe", {f"rockslab_{name}": value})


def test_a_default_in_words_means_the_real_default():
    variables = HostSettings.declared().values()
    typed = {one.name: one.default_in_words.strip("`") for one in variables if one.default and one.default_in_words}
    assert typed
    assert HostSettings.read(typed, "The manual").plain() == HostSettings().plain()
