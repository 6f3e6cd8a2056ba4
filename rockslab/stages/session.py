"""What the stages of one `ansible-playbook` tell each other. Ansible forks for every task, so it goes through files."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible import constants

from rockslab.host.files import in_turn
from rockslab.model import Model
from rockslab.plan.facts import Facts
from rockslab.results.store import Run, RunFolder, folder_name, write_json
from rockslab.scenario.settings import HostSettings


class Login(Model):
    """A host's settings, with `cache_dir` and `state_dir` made absolute."""

    settings: HostSettings

    @property
    def jobs_dir(self) -> str:
        return f"{self.settings.state_dir}/jobs"

    @property
    def scratch_dir(self) -> str:
        return f"{self.settings.state_dir}/scratch"


def _path(kind: str, name: str) -> Path:
    # Ansible makes this folder for each invocation, for its owner alone, and removes it at the end.
    return Path(constants.DEFAULT_LOCAL_TMP, "rockslab", kind, folder_name(name))


def save(kind: str, name: str, value: object) -> None:
    write_json(_path(kind, name), value)


def load(kind: str, name: str) -> Any:
    path = _path(kind, name)
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def load_all(kind: str) -> list[Any]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(_path(kind, "-").parent.glob("[!.]*"))]


def run() -> Run:
    return Run.model_validate(load("run", "run"))


def run_folder() -> RunFolder:
    return RunFolder(Path(load("run", "folder")))


def claim_folder() -> None:
    """The first host that starts makes the run's folder, and that settles the run's name."""
    with in_turn(_path("run", "run").parent):
        if not (is_resumed() or load("run", "claimed")):
            root = run_folder().path.parent
            begun = run().with_folder(root)
            for name, value in {"run": begun.plain(), "folder": str(root / begun.id), "claimed": True}.items():
                save("run", name, value)


def release_folder() -> None:
    """If every host was refused before anything was stored, the empty folder is removed."""
    if load("run", "claimed"):
        with suppress(OSError):
            run_folder().path.rmdir()


def is_resumed() -> bool:
    return bool(load("run", "resumed"))


def login(host: str) -> Login:
    return Login.model_validate(load("login", host))


def facts(host: str) -> Facts:
    return Facts.model_validate(load("facts", host))


def touch(folder: RunFolder) -> None:
    """Have this run summed up when the playbook ends."""
    save("touched", folder.path.name, str(folder.path))
