"""Checking a stored run: its raw files against their hashes, and its results against those files."""

from collections.abc import Iterator
from typing import NamedTuple

from rockslab.results.digest import KEY
from rockslab.results.folders import refuse_links
from rockslab.results.model import Measurement, Results
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import RunFolder, read_json
from rockslab.results.stored_results import StoredResults

_IDENTITY = ("host", "raw", "scenario", "step", "build", "repeat", "benchmark", "parameters")


class Audit(NamedTuple):
    checked: int
    faults: list[str]
    strays: tuple[str, ...] = ()
    corrections: list[str] = []
    """Where today's rules judge otherwise than the release that stored the results."""


def of_files(folder: RunFolder) -> Audit:
    refuse_links(folder.path)
    hosts = [check_raw_files(folder.host(name)) for name in folder.run().hosts]
    return Audit(
        checked=sum(files.listed for files in hosts),
        faults=[fault for files in hosts for fault in files.damage],
        strays=tuple(stray for files in hosts for stray in files.strays),
    )


def of_results(folder: RunFolder, results: Results) -> Audit:
    """A later reader may add or withdraw figures, and correct verdicts. It must not give another stored figure."""
    if damage := [fault for host in results.hosts for fault in host.damage]:
        return Audit(0, damage)
    if not (document := StoredResults(folder.path).document):
        return Audit(0, ["results.json is missing or cannot be read; `rockslab report` writes it"])
    stored, derived = (
        {_name(measurement): measurement for measurement in side.measurements} for side in (document, results)
    )
    audit, is_older = Audit(len(stored), [], corrections=[]), KEY not in read_json(folder.path / "results.json")
    for name, measurement in (derived | stored).items():
        for text, is_verdict in _differences(stored.get(name), derived.get(name)):
            subject = f"{measurement.host} {measurement.scenario} {measurement.step}"
            line = f"results.json, {subject}, repeat {measurement.repeat}: {text}"
            (audit.corrections if is_verdict and is_older else audit.faults).append(line)
    return audit


def _name(measurement: Measurement) -> str:
    return repr([getattr(measurement, field) for field in _IDENTITY])


def _differences(stored: Measurement | None, derived: Measurement | None) -> Iterator[tuple[str, bool]]:
    if not stored or not derived:
        yield "the raw files give no such measurement" if stored else "it is left out", False
        return
    # The first release listed every earlier command, also in a long series.
    listed = len(derived.commands) - 1 if derived.commands_left_out > stored.commands_left_out else -1
    if (*stored.commands[:listed], *stored.commands[-1:]) != derived.commands:
        yield "its commands are not the plan's", False
    theirs, ours = (side.metrics | side.model_dump(include={"valid", "comparable"}) for side in (stored, derived))
    for name in (name for name in theirs if theirs[name] != ours.get(name)):
        yield f"{name} is {theirs[name]}, but the raw files give {ours.get(name)}", name not in derived.metrics
