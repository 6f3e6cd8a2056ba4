"""The run while a playbook prepares it: the one value that tasks hand on as a path, and not in a registered result.

All hosts share one run, and with `serial` or `strategy: free` they begin, size and start it at different times. Ansible
has no variable that workers can change in turn. The run also holds the secrets of its scenarios, and can take 200 KB,
which every task of every host would copy.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rockslab.actions.ansible_api import temporary_folder
from rockslab.host.files import in_turn
from rockslab.model import Model
from rockslab.results.store import Run, RunFolder, write_text


class RunHosts(Model):
    """The hosts for which a run was begun."""

    play_id: str
    given: dict[str, dict[str, Any]]
    """By host: the lab's variables, as the role `probe` saw them."""
    joined: tuple[str, ...] = ()
    started: tuple[str, ...] = ()
    refusal: str = ""
    """Why there is no run. Each host fails with it."""


class Draft(Model):
    run: Run
    path: str
    """Of the run's folder, which the first host to start makes."""
    is_resumed: bool
    is_detached: bool
    sized_for: tuple[str, ...] | None = None
    seconds_around: float = 0
    """The time that the playbook is expected to take around the runner."""

    @property
    def folder(self) -> RunFolder:
        return RunFolder(Path(self.path))


class DraftFolder(NamedTuple):
    """Its files are not redacted. They are in Ansible's private temporary folder, and end with the playbook."""

    path: str

    def draft(self) -> Draft:
        return Draft.model_validate(json.loads(Path(self.path, "Draft.json").read_bytes()))

    def members(self) -> RunHosts:
        return RunHosts.model_validate(json.loads(Path(self.path, "RunHosts.json").read_bytes()))

    def save(self, part: Draft | RunHosts) -> None:
        write_text(Path(self.path, f"{type(part).__name__}.json"), json.dumps(part.plain()))


def _root() -> Path:
    return temporary_folder() / "rockslab-drafts"


@contextmanager
def alone_with_drafts() -> Iterator[None]:
    """Whoever changes a draft holds this."""
    _root().mkdir(exist_ok=True)
    with in_turn(_root()):
        yield


def draft_folders() -> list[DraftFolder]:
    """Oldest first."""
    return [DraftFolder(str(path)) for path in sorted(_root().iterdir())]


def next_draft_folder() -> DraftFolder:
    return DraftFolder(str(_root() / f"{len(draft_folders()) + 1:04}"))
