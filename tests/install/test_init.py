import json
import os
import subprocess

import jsonschema
import pytest
import yaml

from rockslab import ROOT
from tests.install.installation import first_lab
from tests.lab import BIN


@pytest.mark.slow
def test_a_new_lab_plans_its_own_scenario_and_keeps_its_own_results(lab):
    folder = lab.path / "my lab"
    assert lab.cli("init", folder).returncode == 0
    command = [BIN / "ansible-playbook", "bench_inmem.yml", "--check", "-ve", "scenarios=scenarios/big-values.yml"]
    checked = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (checked.returncode, "--value_size=400" in checked.stdout) == (0, True), checked.stdout
    assert lab.cli("list", cwd=folder / "inventory").stdout.startswith(f"{folder}/results holds no run")


def test_a_lab_from_before_the_collection_still_plans_with_its_playbooks_and_the_short_role_names(lab):
    lab.cwd = first_lab(lab.path / "old", ROOT)
    (lab.cwd / "site.yml").write_text("[import_playbook: bench_inmem.yml, {hosts: all, roles: [login]}]")
    played = lab.play("site.yml", "--check")
    assert (played.code, "localhost: plan:" in played.output, "TASK [" in played.output) == (0, True, False)
    assert "WARNING" not in played.output


def test_init_replaces_no_file(lab):
    lab.cli("init", lab.path)
    (lab.path / "inventory/hosts.yml").write_text("mine")
    assert "are unchanged" in lab.cli("init", lab.path).stdout
    assert (lab.path / "inventory/hosts.yml").read_text() == "mine"
    (lab.path / "ansible.cfg").write_text("[defaults]")
    assert lab.cli("init", lab.path).returncode == 2


def test_the_schema_takes_every_shipped_scenario_and_no_misspelling(lab):
    validator = jsonschema.Draft202012Validator(json.loads(lab.cli("schema").stdout))
    validator.check_schema(validator.schema)
    for path in ROOT.glob("scenarios/*/*.yml"):
        validator.validate(yaml.safe_load(path.read_text()))
    for wrong in (
        "{extends: a, flag: {}}",
        "{steps: {a: {timd: no}}}",
        "{extends: a, storage: {data: ssd}}",
        "[a]",
    ):
        assert not validator.is_valid(yaml.safe_load(wrong))


@pytest.mark.parametrize(
    ("typed", "offered"), [("ver", "verify"), ("render inmem-prefix-s", "inmem-prefix-seek"), ("show la", "latest")]
)
def test_bash_completes_commands_scenarios_and_runs(typed, offered):
    script = f"""eval "$(rockslab completion bash)"; COMP_WORDS=(rockslab {typed}); COMP_CWORD={len(typed.split())}
        _rockslab_completion rockslab; echo "${{COMPREPLY[@]}}" """
    env = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True).split() == [offered]
