"""The control node's store of builds, so that each kind of host builds once and the others get its binaries."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rockslab.actions.task import Task
from rockslab.build.source import default_cache
from rockslab.host.files import sha256


@contextmanager
def alone_with(path: Path) -> Iterator[None]:
    """One host's worker at a time. If it dies, the next takes over."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class CacheEntry:
    """The place of one cache entry, for the kind of host that the task is on."""

    def __init__(self, task: Task, entry: str) -> None:
        self._task, self._entry = task, entry
        name = f"{Path(entry).name}-{task.call_as_login('builder.handover.kind')}"
        self.path = default_cache().with_name("depot") / f"{name}.tgz"

    def _digest(self) -> str | None:
        note = self.path.with_suffix(".sha256")
        return note.read_text() if note.exists() and self.path.exists() else None

    def is_intact(self) -> bool:
        return self._digest() == sha256(self.path) if self._digest() else False

    def take_from_host(self) -> None:
        """Take the host's build, unless one is here."""
        if self._digest() or not (digest := self._task.call_as_login("builder.handover.pack", entry=self._entry)):
            return
        remote = self._task.call_as_login("builder.handover.archive_path", entry=self._entry)
        self._task.fetch(remote, self.path)
        self._task.call_as_login("runner.archive.discard", path=remote)
        self.path.with_suffix(".sha256").write_text(digest)

    def clear(self) -> None:
        self.path.with_suffix(".sha256").unlink(missing_ok=True)

    def put_on_host(self) -> None:
        self._task.put(self.path, self._task.call_as_login("builder.handover.archive_path", entry=self._entry))
        self._task.call_as_login("builder.handover.unpack", entry=self._entry, archive_sha256=self._digest())
