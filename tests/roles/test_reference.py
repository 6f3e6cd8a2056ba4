"""The roles' argument specs and defaults say what the lab really reads."""

import re

import pytest
import yaml

from rockslab import PACKAGE, ROOT
from rockslab.actions.variables import known_variables
from rockslab.engines import engine_named, engine_names
from rockslab.request.settings import HostSettings, Settings

ROLES = sorted((ROOT / "roles").iterdir())


def options_of(role):
    entries = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"].values()
    return {name: option for entry in entries for name, option in entry.get("options", {}).items()}


@pytest.mark.parametrize("role", ROLES, ids=lambda role: role.name)
def test_a_roles_defaults_are_its_options_and_set_nothing(role):
    path, options = role / "defaults/main.yml", options_of(role)
    assert (yaml.safe_load(path.read_text()) if path.exists() else {}) == dict.fromkeys(options)
    assert all(f"rockslab_{option.get('aliases', ['prefixed_only'])[0]}" == name for name, option in options.items())
    assert all(name.startswith("rockslab_") and option["description"] for name, option in options.items())


def test_the_specs_list_exactly_the_variables_that_the_lab_reads():
    source = " ".join(path.read_text() for path in PACKAGE.glob("actions/*.py"))
    read = {*Settings.variables(), *HostSettings.model_fields, *re.findall(r'\.setting\("(\w+)"', source)}
    read |= {name for engine in engine_names() for name in engine_named(engine).variables}
    listed = {name.removeprefix("rockslab_") for role in ROLES for name in options_of(role)}
    assert listed == read | {"prefixed_only"} == known_variables()
    assert not listed & set(re.findall(r'\.variable\("(\w+)"', source)) - {"prefixed_only", "wipe"}


@pytest.mark.parametrize("model", [Settings, HostSettings])
def test_the_defaults_in_the_specs_are_those_of_the_settings(model):
    options = {name.removeprefix("rockslab_"): option for role in ROLES for name, option in options_of(role).items()}
    shown = {name: options[name]["default"] for name in model.model_fields if "default" in options.get(name, {})}
    assert model.read(shown, "The specs").plain() == model().plain()
    assert {name for name, value in model() if value} <= shown.keys()
