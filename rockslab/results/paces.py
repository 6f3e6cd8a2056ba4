"""How fast a host did each scenario in its latest stored runs, for the estimates of a new run."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from rockslab.errors import LabError
from rockslab.plan.estimates import timed_seconds
from rockslab.plan.facts import Facts
from rockslab.results.folders import run_paths
from rockslab.results.store import HostFolder, RunFolder, read_json

_MOST_RUNS = 20
# In less time than this, opening the database hides how fast the work was.
_LEAST_GUESSED_SECONDS = 1


def paces_of(facts: Facts, scenarios: Collection[str], root: Path) -> dict[str, float]:
    """See `Paces` in rockslab/plan/estimates.py. A run that cannot be read is passed over."""
    paces: dict[str, float] = {}
    for path in reversed(run_paths(root)[-_MOST_RUNS:]):
        host, missing = RunFolder(path).host(facts.name), set(scenarios) - paces.keys()
        with suppress(LabError, KeyError, TypeError):
            if any(name.replace(" ", "_") in step for step, _ in host.raw_folders() for name in missing):
                paces = _of_run(host, facts) | paces
    return paces


def _of_run(host: HostFolder, facts: Facts) -> dict[str, float]:
    record, folders = host.record(), host.raw_folders()
    if not record or (record.facts.hostname, record.facts.cpu_model) != (facts.hostname, facts.cpu_model):
        return {}
    totals: dict[str, tuple[float, float]] = {}
    for series in record.plan.series:
        if series.repeat > 1 or not all((step, 1) in folders for step in series.steps):
            continue
        outcomes = [read_json(folders[step, 1] / "outcome.json") for step in series.steps]
        if all(outcome["status"] == "finished" for outcome in outcomes):
            took, guessed = totals.get(series.scenario, (0, 0))
            took += sum(outcome["seconds"] for outcome in outcomes) - timed_seconds(series)
            totals[series.scenario] = took, guessed + series.guessed_seconds - timed_seconds(series)
    return {
        name: took / guessed
        for name, (took, guessed) in totals.items()
        if guessed >= _LEAST_GUESSED_SECONDS and took > 0
    }
