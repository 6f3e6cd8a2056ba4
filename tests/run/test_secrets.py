"""A run is safe to mail, and a mailed run is safe to open."""

import json
import shlex
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.build.pin import resolve
from rockslab.command_lines import command_line
from rockslab.redaction import redacted
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder

SECRETS = ("wJalrXUtnFEMI/K7MDENG", "postgres-hunter2", "ghp_prefixtoken", "pa/ssword")
SCENARIO = f"""
storage: {{data: tmpfs}}
flags: {{num: 5000}}
steps:
  run:
    env: {{AWS_SECRET_ACCESS_KEY: {SECRETS[0]}, DSN: {SECRETS[1]}, MALLOC_CONF: "narenas:2"}}
    flags: {{benchmarks: "fillseq,readrandom", duration: 1}}
"""


@pytest.fixture(scope="module")
def play(module_lab, db_bench):
    """The prefix writes down the environment that the step really got, and fails while the file `fault` exists."""
    (module_lab.path / "own.yml").write_text(SCENARIO)
    watcher = f'env >{module_lab.path}/seen; [ ! -e {module_lab.path}/fault ] || kill -9 $$; exec "$@"'
    module_lab.variables |= {
        "scenarios": module_lab.path / "own.yml",
        "rocksdb": "system",
        "rocksdb_repo": f"https://me:{SECRETS[3]}@git.invalid/rocksdb.git",
        "command_prefix": ["env", f"GITHUB_TOKEN={SECRETS[2]}", "sh", "-c", watcher, "sh"],
    }
    return lambda **variables: module_lab.play("playbooks/bench.yml", **variables)


@pytest.fixture(scope="module")
def resumed(play, module_lab):
    (module_lab.path / "fault").touch()
    assert play().code != 0
    (module_lab.path / "fault").unlink()
    played = play(resume="latest")
    assert played.code == 0, played.output
    return played


@pytest.mark.slow
def test_no_file_of_a_run_holds_a_secret(resumed):
    texts = {path.name: path.read_bytes() for path in resumed.folder.rglob("*") if path.is_file()}
    assert [(name, secret) for name, text in texts.items() for secret in SECRETS if secret.encode() in text] == []
    assert b"MALLOC_CONF=narenas:2" in texts["report.html"]


@pytest.mark.slow
def test_a_resumed_step_gets_the_secrets_that_were_not_stored(resumed, module_lab):
    seen = (module_lab.path / "seen").read_text().splitlines()
    assert {f"AWS_SECRET_ACCESS_KEY={SECRETS[0]}", f"DSN={SECRETS[1]}", f"GITHUB_TOKEN={SECRETS[2]}"} <= set(seen)


@pytest.mark.slow
def test_a_rerun_is_refused_when_the_scenario_no_longer_has_the_value(resumed, play, module_lab):
    (module_lab.path / "own.yml").write_text(SCENARIO.replace(SECRETS[1], "another-database"))
    played = play(rerun=resumed.folder, scenarios=None)
    assert (played.code != 0, "no longer has that value" in played.output) == (True, True), played.output


def tries_after(resumed, folder, change):
    mailed = shutil.copytree(resumed.folder, folder / "mailed")
    run = json.loads((mailed / "run.json").read_text())
    change(run["request"]["settings"])
    (mailed / "run.json").write_text(json.dumps(run))
    return [measurement.diagnosis.experiment for measurement in derive(RunFolder(mailed)).measurements]


@pytest.mark.slow
def test_try_of_a_mailed_run_has_no_template(resumed, tmp_path):
    template = {"flags": {"compression_type": "{{ lookup('pipe', 'id') }}"}}
    assert not any(tries_after(resumed, tmp_path, lambda settings: settings.update(template)))


@pytest.mark.slow
def test_try_of_a_mailed_run_sets_no_variable_of_ansibles_even_without_its_scenario(resumed, tmp_path):
    mailed = shutil.copytree(resumed.folder, tmp_path / "mailed")
    run = json.loads((mailed / "run.json").read_text())
    run["request"]["scenarios"] = {}
    run["request"]["settings"]["engine_variables"] = {"ansible_python_interpreter": "theirs"}
    (mailed / "run.json").write_text(json.dumps(run))
    command = max(measurement.diagnosis.experiment for measurement in derive(RunFolder(mailed)).measurements)
    assert (command.startswith("ansible-playbook"), "theirs" in command) == (True, False)


@pytest.mark.slow
def test_try_of_a_mailed_run_names_no_program_of_its_senders(resumed, tmp_path):
    theirs = {"compiler": "/tmp/theirs", "cxxflags": ["-fplugin=/tmp/theirs"], "rocksdb": ["theirs"]}
    command = max(tries_after(resumed, tmp_path, lambda settings: settings.update(theirs)))
    assert command.startswith("ansible-playbook")
    assert [word for word in ("theirs", "command_prefix", "rocksdb_repo") if word in command] == []


@given(st.text(alphabet="{}%# '\"\\$`;\n\x1bax,=", max_size=8), st.sampled_from(["label", "flags", "variant"]))
def test_a_printed_command_is_one_line_without_a_template_and_keeps_its_words(text, name):
    command = command_line(["lab"], {name: {"label": text, "flags": {"a": text}, "variant": [text]}[name]})
    assert command.isprintable()
    assert not [sign for sign in ("{{", "{%", "{#") if sign in command]
    assert shlex.split(command)[:-1] in ([], ["lab", "-e"])


@given(st.text(alphabet="ab1/@:%?#", min_size=1, max_size=8))
def test_any_password_in_a_repository_is_left_out(password):
    stored = redacted({"rocksdb_repo": f"https://me:{password}@host/rocksdb.git?token=1"})
    assert stored == redacted(stored) == {"rocksdb_repo": "https://host/rocksdb.git"}


def test_the_filter_leaves_addresses_without_a_password_and_tells_unknown_values_apart():
    links = ["https://example.org:8080/a@b#c", "https://example.org/@author?page=2"]
    assert redacted(links) == links
    assert redacted({"env": {"MODE": "leveled"}}) != redacted({"env": {"MODE": "universal"}})


@pytest.mark.parametrize("rules", ["global", "default global", "local setting", "info/exclude", ".gitignore"])
def test_a_file_that_git_ignores_in_any_way_is_not_sent_and_other_new_files_are_named(tmp_path, monkeypatch, rules):
    checkout, home = tmp_path / "checkout", tmp_path / "home"
    for variable in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    ignore = {
        "global": "echo .env >~/ignored; git config --global core.excludesFile ~/ignored",
        "default global": "mkdir -p ~/.config/git; echo .env >~/.config/git/ignore",
        "local setting": "echo .env >~/ignored; git config core.excludesFile ~/ignored",
        "info/exclude": "mkdir -p .git/info; echo .env >.git/info/exclude",
        ".gitignore": "echo .env >.gitignore",
    }
    script = f"""mkdir -p ~ {checkout}/include/rocksdb; cd {checkout}; git init -q; touch include/rocksdb/db.h old.cc
        git add .; git -c user.name=a -c user.email=a@b commit -qm first; {ignore[rules]}
        echo TOKEN=hunter2 >.env; echo code >'new *.cc'; echo code >staged.cc; git add staged.cc; rm old.cc"""
    subprocess.run(["sh", "-ec", script], check=True)
    pin = resolve(str(checkout))
    sent = subprocess.check_output(["git", "-C", pin.repo, "ls-tree", "--name-only", pin.commit], text=True)
    assert set(sent.splitlines()) - {".gitignore"} == {"include", "new *.cc", "staged.cc"}
    assert "hunter2" not in pin.diff
    assert ("new *.cc" in pin.finding.text, "staged.cc" in pin.finding.text) == (True, False)
