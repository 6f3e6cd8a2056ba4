"""Measuring commits with the lab's own playbook. Each batch is a stored run, which a resumed search reuses."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from shutil import which

from rockslab import ROOT
from rockslab.analysis.bisection.search import UnusableError
from rockslab.analysis.profiles.recorded import Recorded, recorded_in
from rockslab.build.pin import resolve
from rockslab.build.recipe import BuildFailure
from rockslab.errors import LabError, unknown
from rockslab.findings.analysis import Profiled
from rockslab.results.derive import derive
from rockslab.results.folders import lab_folder, label_of, run_paths
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import main_metric_of
from rockslab.results.store import RunFolder, read_json
from rockslab.results.work import fingerprint


class Trials:
    def __init__(
        self, folder: Path, variables: dict[str, object], arguments: Sequence[str], step: str, metric: str
    ) -> None:
        """`arguments` go to ansible-playbook. An empty `metric` means the benchmark's main metric."""
        self._folder, self._variables, self._arguments, self._step = folder, variables, arguments, step
        self.metric = metric

    def __call__(self, commits: Sequence[str], batch: int) -> list[list[float]]:
        label = _label(commits, str(batch))
        results = self._stored(label)
        # An invalid batch runs again, because the user may have fixed the cause.
        if not results or not all(measurement.valid for measurement in results.measurements):
            results = self._play(commits, label, {})
        values = [self._values(commit, results.measurements) for commit in commits]
        return [[of_commit[turn] for turn in sorted(values[0])] for of_commit in values]

    def profiles(self, commits: Sequence[str]) -> Recorded:
        """Of the searched step. A failure is only a warning, because the search already has its answer."""
        label = _label(commits, "profile")
        results = self._stored(label)
        try:
            if not results or len(self._of_step(results).profiles) < len(commits):
                results = self._play(commits, label, {"profile": "cpu", "repeats": 1})
        except LabError as error:
            return Recorded([], [("profile", Profiled.PROFILE_FAILED(error=str(error)))])
        return self._of_step(results)

    def _of_step(self, results: Results) -> Recorded:
        profiles, warnings = recorded_in(results)
        of_step = [
            profile._replace(file=f"{results.run.id}/{profile.file}")
            for profile in profiles
            if profile.step == self._step
        ]
        return Recorded(of_step, warnings)

    def _stored(self, label: str) -> Results | None:
        paths = [path for path in run_paths(self._folder) if label_of(path.name) == label]
        results = derive(RunFolder(paths[-1])) if paths else None
        return results if results and results.state == "complete" and results.measurements else None

    def _play(self, commits: Sequence[str], label: str, variables: dict[str, object]) -> Results:
        of_batch = variables | {
            "rocksdb": list(commits),
            "label": label,
            "results_dir": str(self._folder),
            "detach": False,
        }
        log, failure = self._folder / f"{label}.log", self._folder / f"{label}.failure.json"
        of_batch["failure_file"] = str(failure)
        failure.unlink(missing_ok=True)
        self._folder.mkdir(parents=True, exist_ok=True)
        settings = self._folder / "variables.yml"
        # `!unsafe` keeps Ansible from reading a path with {{ }} as a template.
        settings.write_text(
            "".join(f"rockslab_{name}: {_literal(value)}\n" for name, value in (self._variables | of_batch).items())
        )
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
        if results := self._stored(label):
            return results
        unbuilt = BuildFailure.read_stored(read_json(failure), str(failure)).commits if failure.exists() else ()
        for commit in commits:
            if commit in unbuilt:
                raise UnusableError(commit, f"does not build; see {log.name}")
        cause = log.read_text(errors="replace").partition("PLAY RECAP")[0].strip()[-1500:]
        raise LabError(f"A run did not finish:\n{cause}\nThe whole log is {log}. To resume, run the same command.")

    def _values(self, commit: str, measurements: list[Measurement]) -> dict[tuple[str, int], float]:
        of_commit = [measurement for measurement in measurements if measurement.rocksdb == resolve(commit).label]
        if invalid := next((measurement for measurement in of_commit if not measurement.valid), None):
            raise UnusableError(commit, f"gives an invalid result: {invalid.problems[0]}")
        chosen = [measurement for measurement in of_commit if measurement.step == self._step]
        values = {(measurement.host, measurement.repeat): measurement for measurement in chosen}
        if len(values) != len(chosen) or not chosen:
            raise LabError(f"Step {self._step} must give one result each time. Give it one benchmark, and no sweep.")
        if not self.metric and (main := main_metric_of(chosen)):
            self.metric = main.name
        if any(self.metric not in measurement.metrics for measurement in chosen):
            raise unknown("metric of this step called", self.metric, chosen[0].metrics)
        if any(measurement.metrics[self.metric] <= 0 for measurement in chosen):
            raise UnusableError(commit, f"gives {self.metric} of zero, which has no ratio")
        return {turn: measurement.metrics[self.metric] for turn, measurement in values.items()}


def _label(commits: Sequence[str], part: str) -> str:
    return f"{'-'.join(commit[:7] for commit in commits)}-{part}-{fingerprint(commits)[:6]}"


def _literal(value: object) -> str:
    return ("!unsafe " if isinstance(value, str) else "") + json.dumps(value, ensure_ascii=False)
