import json
import re
import shlex
from pathlib import Path

import click

from rockslab import ROOT
from rockslab.engines import engine_names
from rockslab.errors import LabError
from rockslab.request.schema import scenario_schema

_LINK = ".rockslab"
_SCENARIO = """\
# yaml-language-server: $schema=scenario.schema.json
# Run it with: ansible-playbook playbooks/bench.yml -e scenarios=scenarios/big-values.yml
extends: inmem-point-10k
flags:
  value_size: 400
"""


def _importing(playbook: Path, up: str) -> str:
    return f"- name: {playbook.stem}\n  ansible.builtin.import_playbook: {up}{_LINK}/playbooks/{playbook.name}\n"


def _files() -> dict[str, str]:
    """The lab's roles and playbooks stay in the package, behind one link, so an upgrade reaches every lab."""
    config = (ROOT / "ansible.cfg").read_text(encoding="utf-8")
    inventories = (path for path in (ROOT / "inventory").rglob("*") if path.is_file())
    return {
        "ansible.cfg": re.sub(r"(?m)^(roles_path|\w+_plugins) = ", rf"\1 = {_LINK}/", config),
        ".gitignore": f"/{_LINK}\n/results/\n",
        **{str(path.relative_to(ROOT)): path.read_text(encoding="utf-8") for path in inventories},
        **{path.name: _importing(path, "") for path in ROOT.glob("playbooks/bench_*.yml")},
        **{f"playbooks/{path.name}": _importing(path, "../") for path in ROOT.glob("playbooks/*.yml")},
        "scenarios/big-values.yml": _SCENARIO,
        "scenarios/scenario.schema.json": json.dumps(scenario_schema(engine_names()), indent=2) + "\n",
    }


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
    link.unlink(missing_ok=True)
    link.symlink_to(ROOT)
    kept = f" {len(files) - len(missing)} files were there, and are unchanged." if len(missing) < len(files) else ""
    click.echo(
        f"The lab is ready.{kept} Next:\n\n    cd {shlex.quote(str(folder))}\n    ansible-playbook bench_inmem.yml"
    )
