"""Pastes of the shapes that people post. They are model-written, with invented figures and model-labelled outcomes.

NAME.json lists the outcomes that are right for NAME.txt. In it, a string is a pattern for a whole value, a list means
any of its items, and null means absent. `says` and `never_says` are patterns for the notes and errors.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from rockslab import cli
from rockslab.errors import LabError

PASTES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def matches(wanted, found):
    match wanted:
        case list():
            return any(matches(choice, found) for choice in wanted)
        case dict():
            return isinstance(found, dict) and all(matches(wanted[key], found.get(key)) for key in wanted)
        case str():
            return found is not None and bool(re.fullmatch(wanted, str(found)))
    return found == (None if wanted is None else pytest.approx(wanted))


def rendered_commands(plan):
    commands = []
    for series in plan["series"]:
        load = {}
        for step in series["steps"].values():
            load = load if step["flags"].get("use_existing_db") == "1" else step["flags"]
            storage = series["places"]["data"]["kind"]
            commands.append(step["flags"] | {"published": step["published"], "storage": storage, "load": load})
    return commands


def outcome_of(case):
    """The exit status, the messages, and the results or commands."""
    said = ""
    release = ["--rocksdb", case["rocksdb"]] if "rocksdb" in case else []
    importing = [["import", "p.txt"], ["render", "p.yml", "--size", "published", "--json", *release]]
    for arguments in importing if case["run"] == "import" else [["parse", "p.txt", "--json"]]:
        done = CliRunner().invoke(cli.lab, arguments)
        if isinstance(done.exception, LabError):
            return 2, " ".join(f"{said} {done.exception}".split()), []
        assert done.exit_code == 0, done.exception
        said += " ".join(done.stderr.split())
        Path("p.yml").write_text(done.stdout)
    printed = json.loads(done.stdout)
    return 0, said, rendered_commands(printed) if case["run"] == "import" else printed


def is_right(outcome, status, said, rows):
    entries = outcome.get("commands") or outcome.get("results")
    return (
        status == outcome.get("status", 0)
        and all(re.search(pattern, said, re.I) for pattern in outcome.get("says", []))
        and not any(re.search(pattern, said, re.I) for pattern in outcome.get("never_says", []))
        and all(any(matches(entry, row) for row in rows) for entry in entries or [])
        and all(matches(entries, row) for row in rows if entries)
    )


@pytest.mark.parametrize("paste", PASTES, ids=lambda path: path.stem)
def test_a_paste_has_one_of_its_right_outcomes(paste, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(paste, "p.txt")
    case = json.loads(paste.with_suffix(".json").read_text())
    found = outcome_of(case)
    assert any(is_right(outcome, *found) for outcome in case["right"]), found
