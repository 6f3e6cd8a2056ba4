"""The collection rockslab.lab: its documentation is true, and it needs no ansible.cfg."""

import ast
import inspect
import json
import os
import shlex
import signal
import subprocess
import sys

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from rockslab import PACKAGE, ROOT, VERSION
from rockslab.actions import registered
from rockslab.actions.catalog import ACTIONS, documented
from tests.lab import BIN, read_until

COLLECTION = ROOT / "ansible_collections/rockslab/lab"
HERE = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
SCENARIO = """
storage: {data: tmpfs}
flags: {num: 2000, write_buffer_size: 128K}
steps:
  load: {timed: no, flags: {benchmarks: fillseq}}
  read: {env: {API_TOKEN: s3cret-of-a-step}, flags: {benchmarks: readrandom, use_existing_db: 1}}
"""


@pytest.fixture
def anywhere(lab):
    """A lab whose playbooks start in an empty folder."""
    lab.cwd = lab.path / "empty"
    lab.cwd.mkdir()
    (lab.path / "s.yml").write_text(SCENARIO)
    return lab


def test_every_action_has_a_route_and_a_page():
    routes = yaml.safe_load((COLLECTION / "meta/runtime.yml").read_text())["plugin_routing"]["modules"]
    assert routes.keys() == ACTIONS.keys() == {path.stem for path in ROOT.glob("plugins/modules/*.py")}
    assert yaml.safe_load((COLLECTION / "galaxy.yml").read_text())["version"] == VERSION


@pytest.mark.parametrize("name", ACTIONS)
def test_an_actions_page_has_its_arguments_and_an_example_that_passes_them(name):
    options = documented(name, "DOCUMENTATION").get("options", {})
    _, *parameters = inspect.signature(ACTIONS[name]).parameters.values()
    assert options.keys() == {parameter.name for parameter in parameters}
    always_given = {option for option, spec in options.items() if spec.get("required") or "default" in spec}
    assert always_given == {parameter.name for parameter in parameters if parameter.default is parameter.empty}
    (example,) = documented(name, "EXAMPLES")
    untyped = {option: {"type": "raw", "required": spec.get("required", False)} for option, spec in options.items()}
    assert not ArgumentSpecValidator(untyped).validate(example[f"rockslab.lab.{name}"] or {}).error_messages


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("begin", registered.Begun),
        ("login", registered.Login),
        ("survey", registered.Surveyed),
        ("check_fit", registered.Surveyed),
        ("go_without", registered.Surveyed),
        ("build", registered.Built),
        ("start", registered.Started),
    ],
)
def test_a_page_lists_the_result_that_later_tasks_are_handed(name, model):
    assert documented(name, "RETURN").keys() == model.model_fields.keys()


def test_one_file_uses_ansibles_python():
    """A plugin takes only its base class. No other file reads a private attribute that it does not define itself."""
    bases = {"ansible.plugins.action", "ansible.plugins.callback", "ansible.plugins.callback.default"}
    uses = set()
    for path in [*PACKAGE.rglob("*.py"), *ROOT.glob("plugins/*/*.py")]:
        nodes = list(ast.walk(ast.parse(path.read_text())))
        modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        modules |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
        names = {module for module in modules if module.partition(".")[0] == "ansible"}
        if not path.is_relative_to(PACKAGE):
            names -= bases
        if path.parent.name in ("actions", "action", "callback"):
            names |= _private_attributes_of_others(nodes)
        uses |= {(path.name, name) for name in names}
    assert ("ansible_api.py", "_task") in uses
    # `rockslab render -e` splits its text as Ansible does, and would start slowly if it loaded Ansible's plugins.
    of_render = {("extra_variables.py", "ansible.errors"), ("extra_variables.py", "ansible.parsing.splitter")}
    assert {use for use in uses if use[0] != "ansible_api.py"} == of_render


def _private_attributes_of_others(nodes):
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    defined = {
        node.attr for node in attributes if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    }
    defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    return {node.attr for node in attributes if node.attr.startswith("_") and not node.attr.endswith("__")} - defined


@pytest.mark.slow
def test_ansible_doc_shows_the_actions_and_lists_the_roles(tmp_path):
    def doc(*arguments):
        environment = os.environ | {"ANSIBLE_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        command = [BIN / "ansible-doc", "--json", *arguments]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment, stdin=subprocess.DEVNULL))

    actions = {f"rockslab.lab.{name}" for name in ACTIONS}
    assert doc("--list", "rockslab.lab").keys() == doc(*actions).keys() == actions
    roles = {f"rockslab.lab.{path.name}" for path in (ROOT / "roles").iterdir()}
    assert doc("--type", "role", "--list", "rockslab.lab").keys() == roles


def test_without_an_inventory_the_advice_reaches_this_machine(anywhere, db_bench):
    plan = {"scenarios": anywhere.path / "s.yml", "rocksdb": "system"}
    refused = anywhere.play("rockslab.lab.bench", "--check", **plan)
    advice = refused.output.partition("To use this machine, add: ")[2].splitlines()[0]
    planned = anywhere.play("rockslab.lab.bench", "--check", *shlex.split(advice), **plan)
    assert (refused.code, planned.code) == (2, 0), planned.output


def test_results_that_tasks_register_show_no_secret_and_are_not_templated(anywhere, db_bench, monkeypatch):
    monkeypatch.setenv("ANSIBLE_STDOUT_CALLBACK", "default")
    monkeypatch.setenv("ANSIBLE_DISPLAY_OK_HOSTS", "true")
    odd, seen = anywhere.path / "{{ 6 * 7 }}", anywhere.path / "seen"
    prefix = ["env", "TOKEN=s3cret-of-a-host", "sh", "-c", f'echo $TOKEN $API_TOKEN >>{seen}; exec "$@"', "sh"]
    folders = anywhere.path / "folders.yml"
    folders.write_text(f"state_dir: !unsafe {odd}/state\ncache_dir: !unsafe {odd}/cache\n")
    anywhere.variables |= HERE | {"state_dir": None, "cache_dir": None, "command_prefix": prefix, "rocksdb": "system"}
    played = anywhere.play("rockslab.lab.bench", "-vi", "a,", "-e", f"@{folders}", scenarios=anywhere.path / "s.yml")
    assert (played.code, played.results["state"]) == (0, "complete"), played.output
    assert "s3cret-of-a-host s3cret-of-a-step" in seen.read_text()
    assert ("memory_bytes" in played.output, "s3cret" in played.output) == (True, False)
    assert ((odd / "state/jobs").is_dir(), (anywhere.path / "42").exists()) == (True, False)


@pytest.mark.slow
def test_ctrl_c_stops_a_run_that_has_no_ansible_cfg(anywhere, db_bench):
    variables = HERE | {"scenarios": anywhere.path / "s.yml", "rocksdb": "system", "duration": "2m"}
    process = anywhere.start("rockslab.lab.bench", "-i", "a,", **variables)
    before = read_until(process, "[3/3]")
    os.killpg(process.pid, signal.SIGINT)
    played = anywhere.finish(process)
    assert played.results["hosts"]["a"]["state"] == "stopped", played.output
    assert "TASK [" not in before + played.output


@pytest.mark.slow
def test_a_playbook_that_lacks_the_callback_is_told_how_to_get_it(anywhere):
    (anywhere.cwd / "site.yml").write_text("[{hosts: all, gather_facts: false, tasks: [rockslab.lab.begin: {}]}]")
    played = anywhere.play("site.yml", "-i", "a,", scenarios="inmem")
    assert "callbacks_enabled = rockslab.lab.rockslab_run" in played.output


@pytest.mark.slow
def test_an_action_refuses_wrong_arguments(lab):
    tasks = [
        {"rockslab.lab.connect": {"port": 22}},
        {"rockslab.lab.find_python": {}},
        {"rockslab.lab.find_python": {"families": [{"install": ["apk"]}]}},
    ]
    play = {"hosts": "all", "gather_facts": False, "ignore_errors": True, "tasks": tasks}
    (lab.path / "site.yml").write_text(json.dumps([play]))
    output = " ".join(lab.play(lab.path / "site.yml").output.split())
    for complaint in ("wrong arguments: port", "missing required arguments: families", "`families.0.busy` is missing"):
        assert complaint in output


def test_a_dead_host_has_the_reason_of_an_ssh_that_is_slow_to_end(lab):
    """The stand-in for ssh closes its input some time before it ends, as the real one does on a busy machine."""
    ssh = lab.path / "ssh"
    ssh.write_text("#!/bin/sh\nexec <&-\nsleep 0.3\necho 'port 22: Connection refused' >&2\nexit 255\n")
    ssh.chmod(0o755)
    host = {"ansible_ssh_executable": ssh, "ansible_ssh_retries": 0, "ansible_python_interpreter": "/usr/bin/python3"}
    played = lab.play("rockslab.lab.collect", "-i", "dead.invalid,", **host)
    assert (played.code, "Connection refused" in " ".join(played.output.split())) == (4, True), played.output


@pytest.mark.slow
def test_an_ansible_without_rockslab_says_so(lab, monkeypatch):
    (lab.path / "rockslab.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(lab.path))
    played = lab.play("bench_inmem.yml")
    assert (played.code, "This Ansible lacks rockslab" in played.output) == (1, True), played.output
