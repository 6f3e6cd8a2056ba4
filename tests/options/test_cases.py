"""Settings that must be in force, or refused. The cases are model-written, and their outcomes model-labelled.

A case's `variables` go to a tiny real run, and `@FILE` is a file beside the case. One outcome in `right` must hold.
The test reads the OPTIONS and LOG that RocksDB wrote, so it does not depend on the lab's own check of them.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from rockslab.errors import LabError
from tests.real_steps import judged_series
from tests.said import words

CASES = Path(__file__).with_name("cases")
SMALL = {"scenarios": "standard-readrandom", "rocksdb": "7.8.3", "keys": "5k", "duration": 1}


def variables_of(case, folder):
    """The files get neutral names, since a case's own name could pass for a diagnosis."""
    text = json.dumps(SMALL | case["variables"])
    for number, name in enumerate(re.findall(r"@([\w.-]+)", text)):
        text = text.replace(f"@{name}", str(shutil.copy(CASES / name, folder / f"given{number}.ini")))
    return json.loads(text)


def text_of(steps, name):
    return "".join((step.raw.folder / name).read_text() for step in steps)


@pytest.mark.parametrize("path", sorted(CASES.glob("*.json")), ids=lambda path: path.stem)
def test_a_setting_is_in_force_or_refused(path, tmp_path, db_bench, request):
    case = json.loads(path.read_text())
    variables = variables_of(case, tmp_path)
    program = request.getfixturevalue("paced_binary") if "ycsb" in variables["scenarios"] else db_bench
    try:
        steps = [step for series in judged_series(tmp_path, program, **variables) for step in series.values()]
        said = words(finding for step in steps for reading in step.readings for finding in reading.findings)
    except LabError as error:
        steps, said = [], str(error)
    outcomes = [outcome for outcome in case["right"] if outcome.get("refused", False) == (not steps)]
    assert outcomes, said
    outcome, measured = outcomes[0], [step for step in steps if step.raw.command.timed]

    assert [problem for step in steps for reading in step.readings for problem in reading.problems] == []
    for option, wanted in outcome.get("options", {}).items():
        in_force = set(re.findall(rf"^\s*{option}=(.*)$", text_of(measured, "OPTIONS"), re.MULTILINE))
        assert len(in_force) == len(wanted), in_force
        assert all(any(re.fullmatch(pattern, value) for value in in_force) for pattern in wanted), in_force
    if "filters" in outcome:
        assert bool(re.search(r'"filter_size": [1-9]', text_of(steps, "LOG"))) == outcome["filters"]
    for pattern in outcome.get("commands", ()):
        assert re.search(pattern, " ".join(step.raw.command.shell_line for step in measured))
    for pattern in outcome.get("says", ()):
        assert re.search(pattern, said, re.IGNORECASE)
