"""The jobs and the folders that a playbook has worked on, for the callback that ends the playbook.

It is a file because a task registers no result when Ctrl-C or a lost connection ends it, and the callback must then
stop the task's job and report what was measured.
"""

import json
from pathlib import Path
from typing import NamedTuple

from rockslab.actions.ansible_api import temporary_folder
from rockslab.results.store import RunFolder


class Ledger(NamedTuple):
    path: Path

    @classmethod
    def of_this_playbook(cls) -> "Ledger":
        return cls(temporary_folder() / "rockslab-ledger")

    def note_job(self, host: str, name: str, jobs_dir: str) -> None:
        """Have Ctrl-C stop this job."""
        self._append(kind="job", host=host, name=name, jobs_dir=jobs_dir)

    def note_folder(self, name: str, folder: RunFolder) -> None:
        """Have the run collected into this folder, even by a play that has another `results_dir`."""
        self._append(kind="folder", name=name, path=str(folder.path))

    def ask_for_report(self, folder: RunFolder) -> None:
        self._append(kind="report", path=str(folder.path))

    def has_jobs(self) -> bool:
        return bool(self._entries("job"))

    def jobs_of(self, host: str) -> dict[str, str]:
        """The `jobs_dir` of each job, by the job's name."""
        return {entry["name"]: entry["jobs_dir"] for entry in self._entries("job") if entry["host"] == host}

    def folders(self) -> dict[str, RunFolder]:
        """By the name of the run."""
        return {entry["name"]: RunFolder(Path(entry["path"])) for entry in self._entries("folder")}

    def folders_to_report(self) -> list[RunFolder]:
        paths = {Path(entry["path"]) for entry in self._entries("report")}
        return [RunFolder(path) for path in sorted(paths, key=lambda path: (path.name, path))]

    def _append(self, **entry: str) -> None:
        """One short write to the end of a file is never mixed with that of another worker."""
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(entry) + "\n")

    def _entries(self, kind: str) -> list[dict[str, str]]:
        lines = self.path.read_text(encoding="utf-8").splitlines() if self.path.exists() else []
        return [entry for entry in map(json.loads, lines) if entry["kind"] == kind]
