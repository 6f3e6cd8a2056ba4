import json
import shlex
from pathlib import Path

import click

from rockslab import CHECKOUT, PACKAGE, ROOT
from rockslab.engines import engine_names
from rockslab.errors import LabError
from rockslab.request.schema import scenario_schema

_LINK = ".rockslab"
_COLLECTIONS = ".rockslab-collections"
"""Through it, an Ansible that lacks rockslab finds the callback that says so."""
_SCENARIO = """\
# yaml-language-server: $schema=scenario.schema.json
# Run it with: ansible-playbook rockslab.lab.bench -e scenarios=scenarios/big-values.yml
extends: inmem-point-10k
flags:
  value_size: 400
"""


def _importing(playbook: Path, up: str) -> str:
    """By its path. After an import by its name, Ansible would prefer the collection's roles to the user's own."""
    return f"- name: {playbook.stem}\n  ansible.builtin.import_playbook: {up}{_LINK}/playbooks/{playbook.name}\n"


def _files() -> dict[str, str]:
    """The lab's roles and playbooks stay in the package, behind links, so an upgrade reaches every lab."""
    config = (ROOT / "ansible.cfg").read_text(encoding="utf-8")
    config = config.replace("roles_path = ", f"roles_path = {_LINK}/")
    config = config.replace("collections_path = .:", f"collections_path = {_COLLECTIONS}:")
    inventories = (path for path in (ROOT / "inventory").rglob("*") if path.is_file())
    return {
        "ansible.cfg": config,
        ".gitignore": f"/{_LINK}\n/{_COLLECTIONS}/\n/results/\n",
        **{str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in inventories},
        **{path.name: _importing(path, "") for path in ROOT.glob("playbooks/bench_*.yml")},
        **{f"playbooks/{path.name}": _importing(path, "../") for path in ROOT.glob("playbooks/*.yml")},
        "scenarios/big-values.yml": _SCENARIO,
        "scenarios/scenario.schema.json": json.dumps(scenario_schema(engine_names()), indent=2) + "\n",
    }


def _point(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """It never replaces a file. Run it again in a lab that was cloned or moved, or after a new installation."""
    link, files = folder / _LINK, _files()
    missing = {name: text for name, text in files.items() if not (folder / name).exists()}
    config = folder / "ansible.cfg"
    if (link.exists() and not link.is_symlink()) or (
        config.exists() and _LINK not in config.read_text(errors="replace")
    ):
        raise LabError(f"{folder} is another Ansible project. Nothing was changed. Name a new folder.")
    for name, text in missing.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("x", encoding="utf-8") as file:
            file.write(text)
    _point(link, ROOT)
    if _COLLECTIONS in config.read_text(errors="replace"):
        namespace = "ansible_collections/rockslab"
        _point(folder / _COLLECTIONS / namespace, (CHECKOUT or PACKAGE.parent) / namespace)
    kept = f" {len(files) - len(missing)} files were there, and are unchanged." if len(missing) < len(files) else ""
    click.echo(
        f"The lab is ready.{kept} Next:\n\n    cd {shlex.quote(str(folder))}\n    ansible-playbook bench_inmem.yml"
    )
