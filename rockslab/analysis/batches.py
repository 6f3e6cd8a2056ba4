"""Runs of the lab's own playbook for a search. Each is stored under a label, so that a resumed search reuses it."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from shutil import which

from rockslab import ROOT
from rockslab.build.recipe import BuildFailure
from rockslab.errors import LabError
from rockslab.results.derive import derive
from rockslab.results.folders import lab_folder, label_of, run_paths
from rockslab.results.model import Results
from rockslab.results.store import RunFolder, read_json


class UnfinishedError(LabError):
    def __init__(self, log: Path, unbuilt_commits: Sequence[str]) -> None:
        cause = log.read_text(errors="replace").partition("PLAY RECAP")[0].strip()[-1500:]
        super().__init__(f"A run did not finish:\n{cause}\nThe whole log is {log}. To resume, run the same command.")
        self.log, self.unbuilt_commits = log, unbuilt_commits


class Batches:
    def __init__(self, folder: Path, variables: dict[str, object], arguments: Sequence[str]) -> None:
        """`arguments` go to ansible-playbook."""
        self._folder, self._variables, self._arguments = folder, variables, arguments

    def stored(self, label: str) -> Results | None:
        paths = [path for path in run_paths(self._folder) if label_of(path.name) == label]
        results = derive(RunFolder(paths[-1])) if paths else None
        return results if results and results.state == "complete" and results.measurements else None

    def play(self, label: str, variables: dict[str, object]) -> Results:
        log, failure = self._folder / f"{label}.log", self._folder / f"{label}.failure.json"
        of_batch = {"label": label, "results_dir": str(self._folder), "detach": False, "failure_file": str(failure)}
        failure.unlink(missing_ok=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        settings = self._folder / "variables.yml"
        every = self._variables | variables | of_batch
        settings.write_text("".join(f"rockslab_{name}: {_literal(value)}\n" for name, value in every.items()))
        program = which("ansible-playbook", path=str(Path(sys.executable).parent)) or "ansible-playbook"
        command = [program, "rockslab.lab.bench", *self._arguments, "-e", f"@{settings}"]
        config = next(path for path in (lab_folder() / "ansible.cfg", ROOT / "ansible.cfg") if path.exists())
        with log.open("w") as output:
            process = subprocess.Popen(
                command, stdout=output, stderr=output, env={"ANSIBLE_CONFIG": str(config)} | dict(os.environ)
            )
            try:
                process.wait()
            except KeyboardInterrupt:
                process.wait()  # Ansible got the signal too, and is stopping the hosts.
                raise
        if results := self.stored(label):
            return results
        unbuilt = BuildFailure.read_stored(read_json(failure), str(failure)).commits if failure.exists() else ()
        raise UnfinishedError(log, unbuilt)


def _literal(value: object) -> str:
    """`!unsafe` keeps Ansible from reading a path with {{ }} as a template."""
    return ("!unsafe " if isinstance(value, str) else "") + json.dumps(value, ensure_ascii=False)
