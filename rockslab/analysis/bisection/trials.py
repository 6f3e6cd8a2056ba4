"""Measuring commits with the lab's own playbook. Each batch is a stored run, which a resumed search reuses."""

from collections.abc import Sequence

from rockslab.analysis.batches import Batches, UnfinishedError
from rockslab.analysis.bisection.search import UnusableError
from rockslab.analysis.profiles.recorded import Recorded, recorded_in
from rockslab.build.pin import resolve
from rockslab.errors import LabError, unknown
from rockslab.findings.analysis import Profiled
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import main_metric_of
from rockslab.results.work import fingerprint


class Trials:
    def __init__(self, batches: Batches, step: str, metric: str) -> None:
        """An empty `metric` means the benchmark's main metric."""
        self._batches, self._step, self.metric = batches, step, metric

    def __call__(self, commits: Sequence[str], batch: int) -> list[list[float]]:
        label = _label(commits, str(batch))
        results = self._batches.stored(label)
        # An invalid batch runs again, because the user may have fixed the cause.
        if not results or not all(measurement.valid for measurement in results.measurements):
            results = self._play(commits, label, {})
        values = [self._values(commit, results.measurements) for commit in commits]
        return [[of_commit[turn] for turn in sorted(values[0])] for of_commit in values]

    def profiles(self, commits: Sequence[str]) -> Recorded:
        """Of the searched step. A failure is only a warning, because the search already has its answer."""
        label = _label(commits, "profile")
        results = self._batches.stored(label)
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

    def _play(self, commits: Sequence[str], label: str, variables: dict[str, object]) -> Results:
        try:
            return self._batches.play(label, variables | {"rocksdb": list(commits)})
        except UnfinishedError as error:
            for commit in commits:
                if commit in error.unbuilt_commits:
                    raise UnusableError(commit, f"does not build; see {error.log.name}") from None
            raise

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
