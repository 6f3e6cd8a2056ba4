"""The docs and the layout stay true."""

import ast
import inspect
import os
import re
import subprocess
import sys
from collections import Counter
from importlib.metadata import distributions

import pytest
from packaging.specifiers import SpecifierSet

from rockslab import ROOT
from rockslab.engines import abilities, engine_names
from rockslab.engines.engine import Engine
from rockslab.request.model import DEFAULT_ENGINE
from rockslab.results import export
from rockslab.results.derive import derive
from rockslab.results.store import RunFolder, read_json
from tests import printed_commands
from tests.lab import Lab
from tests.planning import planned

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *MANUAL, ROOT / "drivers/paced/README.md"]


def test_imports_run_down_the_table_in_the_architecture_page():
    table = (ROOT / "CONTRIBUTING.md").read_text().partition("### The package")[2].partition("\n### ")[0]
    rows = [re.findall(r"`(\w+)/`", line.split("|")[1]) for line in table.splitlines() if line.startswith("| `")]
    level = {folder: index for index, row in enumerate(rows) for folder in row}
    upward = set()
    for path in (ROOT / "rockslab").glob("*/**/*.py"):
        own = level[path.relative_to(ROOT).parts[1]]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("rockslab."):
                upward |= {(path.name, node.module)} if level.get(node.module.split(".")[1], own) < own else set()
    assert not upward


def test_nothing_outside_an_engine_and_its_view_names_it():
    # The importer reads the default engine's commands, and the flash suite's view draws that engine's charts.
    reads_the_default = ("importer/", "report/views/flash.py")
    # These hold the default engine's name, and the names of programs that hosts have.
    name_programs = ("request/model.py", "build/", "importer/programs.py")
    found = set()
    for path in (ROOT / "rockslab").rglob("*.py"):
        name = str(path.relative_to(ROOT / "rockslab"))
        for node in () if name.startswith("engines/") else ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and not name.startswith(name_programs):
                named = node.value
            elif isinstance(node, ast.ImportFrom) and node.module.startswith("rockslab.engines."):
                named = node.module.split(".")[2]
                named = None if named == DEFAULT_ENGINE and name.startswith(reads_the_default) else named
            else:
                continue
            if named in engine_names() and not (name.startswith("report/") and path.stem.startswith(named)):
                found.add((name, named))
    assert not found


def constants_and_imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_engine_leans_on_another():
    """LevelDB's program is a db_bench too, and prints its results in that form."""
    borrowed = set()
    for engine in engine_names():
        others = tuple(f"rockslab.engines.{other}." for other in engine_names() if other != engine)
        for path in (ROOT / "rockslab/engines" / engine).glob("*.py"):
            borrowed |= {(engine, name) for name in constants_and_imports(path) if str(name).startswith(others)}
    assert borrowed == {("leveldb", "rockslab.engines.db_bench.output.results")}


def test_only_the_engines_read_rocksdbs_own_files():
    outside = [path for path in (ROOT / "rockslab").rglob("*.py") if "engines" not in path.relative_to(ROOT).parts]
    assert [path.name for path in outside if {"LOG", "OPTIONS"} & set(constants_and_imports(path))] == []


def test_the_architecture_page_lists_an_engines_core_and_its_abilities():
    section = (ROOT / "CONTRIBUTING.md").read_text().partition("## Adding an engine")[2].partition("\n## ")[0]
    core = [name for name, value in vars(Engine).items() if inspect.isfunction(value)]
    classes = [value for value in vars(abilities).values() if inspect.isabstract(value)]
    optional = [each.__name__ for each in classes if each.__module__ == abilities.__name__]
    assert len(core) <= 9
    assert [name for name in (*core, *optional) if f"`{name}`" not in section] == []


def test_no_two_types_have_one_name():
    paths = (ROOT / "rockslab").rglob("*.py")
    names = Counter(name for path in paths for name in re.findall(r"(?m)^class ([A-Z]\w*)", path.read_text()))
    assert [name for name, count in names.items() if count > 1] == ["Workload"]  # Each engine has its own.


def test_every_pinned_package_takes_the_oldest_python():
    pinned = set(re.findall(r"(?m)^(\S+)==", (ROOT / "constraints.txt").read_text()))
    wants = {one.name: one.metadata.get("Requires-Python", "") for one in distributions() if one.name in pinned}
    assert "ansible" in wants
    assert not {name: wanted for name, wanted in wants.items() if "3.11.0" not in SpecifierSet(wanted)}


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, such a repeat swallows the start of a failed try. An atomic group does not."""
    paths = (ROOT / "rockslab").rglob("*.py")
    assert [path.name for path in paths if re.search(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+", path.read_text())] == []


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", re.sub(r"(?s)```.*?```", "", page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_code_names_only_pages_that_exist():
    paths = [
        path
        for folder in ("rockslab", "scenarios", "inventory", "drivers/paced")
        for path in (ROOT / folder).rglob("*")
    ]
    texts = (path.read_text() for path in paths if path.suffix in (".py", ".yml", ".cc", ".h"))
    named = {name for text in texts for name in re.findall(r"\bdocs/(\w[\w-]*\.md)", text)}
    assert named
    assert named <= {page.name for page in MANUAL}


def test_the_manual_is_short_and_the_readme_leads_to_each_page():
    assert len(MANUAL) <= 20
    assert sum(len(page.read_text().split()) for page in MANUAL) <= 26_000
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in MANUAL if f"(docs/{page.name}" not in readme] == []


def test_the_scenarios_in_the_guide_can_be_planned(tmp_path):
    examples = re.findall(r"```yaml\n# (\S+)\n(.*?)```", (ROOT / "docs/scenarios.md").read_text(), re.DOTALL)
    assert len(examples) == 2
    for name, text in examples:
        (tmp_path / name).write_text(text)
        steps = [command.step for command in planned(tmp_path / name)[-1].steps.values()]
        assert steps == ["load", "settle", "read"]


def test_a_run_stored_in_format_1_opens_whole():
    (stored,) = read_json(ROOT / "results/example/results.json")["measurements"]
    (derived,) = export.as_json(derive(RunFolder(ROOT / "results/example")))["measurements"]
    assert derived["valid"]
    assert stored["metrics"].items() <= derived["metrics"].items()
    assert stored["commands"] == derived["commands"]
    for before, after in zip(stored["deviations"], derived["deviations"], strict=True):
        assert before.items() <= after.items()


@pytest.mark.parametrize(("reason", "code"), [("this machine could run it", 0), ("no reason", 1)])
def test_in_ci_only_a_listed_skip_passes(root, tmp_path, reason, code):
    (tmp_path / "test_it.py").write_text(f"import pytest\ndef test_it():\n    pytest.skip({reason!r})")
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", tmp_path / "test_it.py"]
    assert subprocess.run(command, cwd=ROOT, env=os.environ | {"CI": "true"}, capture_output=True).returncode == code


def test_a_printed_command_that_fails_is_noticed(tmp_path):
    (command,) = printed_commands.found_in("  Try: ansible-playbook playbooks/bench.yml -e flags=duration=[60, 120]")
    with pytest.raises(AssertionError, match="printed a command that fails"):
        printed_commands.check(command, Lab(tmp_path))


def test_every_make_target_that_the_project_names_exists():
    targets = set(re.findall(r"(?m)^([a-z-]+):.*## ", (ROOT / "Makefile").read_text()))
    texts = (path.read_text() for path in (*PAGES, *ROOT.glob("tests/**/*.py")))
    assert {
        target for text in texts for target in re.findall(r"`make ((?:test|bench|guest|perf)[a-z-]*)", text)
    } <= targets
    assert len(targets) <= 14
