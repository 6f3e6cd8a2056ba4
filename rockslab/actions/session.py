"""What the stages of one `ansible-playbook` tell each other. Ansible forks for every task, so it goes through files."""

import json
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

from ansible import constants

from rockslab.errors import LabError
from rockslab.host.files import in_turn
from rockslab.model import Model
from rockslab.plan.facts import Facts
from rockslab.request.settings import HostSettings
from rockslab.results.store import Run, RunFolder, folder_name, write_text


class Login(Model):
    """A host's settings, with `cache_dir` and `state_dir` made absolute."""

    settings: HostSettings

    @property
    def jobs_dir(self) -> str:
        return f"{self.settings.state_dir}/jobs"

    @property
    def scratch_dir(self) -> str:
        return f"{self.settings.state_dir}/scratch"


_OF_ONE_RUN = ("run", "facts", "builds", "lacking", "started")
_selected = 0
"""The run that this process works on. A playbook's runs are numbered from 1."""


def _path(kind: str, name: str, temporary: str = "") -> Path:
    # Ansible makes this folder for each invocation, for its owner alone, and removes it at the end.
    folder = f"{kind}-{_selected}" if kind in _OF_ONE_RUN else kind
    return Path(temporary or constants.DEFAULT_LOCAL_TMP, "rockslab", folder, folder_name(name))


def inherit(temporary: str, kind: str, name: str) -> None:
    """Take a value from the playbook that has that temporary folder."""
    if (path := _path(kind, name, temporary)).exists():
        save(kind, name, json.loads(path.read_bytes()))


def select(number: int) -> None:
    global _selected
    _selected = number


def runs_of(host: str) -> list[int]:
    """The runs that the host has joined, with its present one last."""
    return load("joined", host) or []


def locked() -> AbstractContextManager[None]:
    """With `strategy: free`, hosts are at different tasks at one time."""
    folder = _path("lock", "-").parent
    folder.mkdir(parents=True, exist_ok=True)
    return in_turn(folder)


def require(kind: str, name: str, role: str) -> Any:
    """What an earlier role has saved."""
    if (value := load(kind, name)) is None:
        raise LabError(
            f"The role `{role}` must come first, in the same playbook. The usual order is: probe, storage, build, "
            "bench, collect.\nTo continue a run, use -e resume=latest and not --start-at-task."
        )
    return value


def save(kind: str, name: str, value: object) -> None:
    write_text(_path(kind, name), json.dumps(value))  # Unfiltered: the later stages need the secrets.


def load(kind: str, name: str) -> Any:
    path = _path(kind, name)
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def load_all(kind: str) -> list[Any]:
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(_path(kind, "-").parent.glob("[!.]*"))]


def run() -> Run:
    return Run.model_validate(require("run", "run", "probe"))


def run_folder() -> RunFolder:
    return RunFolder(Path(require("run", "folder", "probe")))


def claim_folder() -> None:
    """The first host that starts makes the run's folder, and that settles the run's name."""
    with locked():
        if not (is_resumed() or load("run", "claimed")):
            root = run_folder().path.parent
            begun = run().with_folder(root)
            for name, value in {"run": begun.plain(), "folder": str(root / begun.id), "claimed": True}.items():
                save("run", name, value)
        save("folders", run().id, str(run_folder().path))


def release_folders() -> None:
    """If every host was refused before anything was stored, the empty folder is removed."""
    for path in load_all("folders"):
        with suppress(OSError):
            Path(path).rmdir()


def is_resumed() -> bool:
    return bool(load("run", "resumed"))


def login(host: str) -> Login:
    return Login.model_validate(require("login", host, "login"))


def facts(host: str) -> Facts:
    return Facts.model_validate(require("facts", host, "probe"))


def touch(folder: RunFolder) -> None:
    """Have this run summed up when the playbook ends."""
    save("touched", f"{folder.path.name}-{crc32(bytes(folder.path))}", str(folder.path))
