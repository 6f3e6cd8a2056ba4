"""Checking a stored run: its raw files against their hashes, and its results against those files."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rockslab.results.folders import refuse_links
from rockslab.results.model import Results
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import RunFolder, read_json

_IDENTITY = ("host", "raw", "scenario", "step", "build", "repeat", "benchmark", "parameters")


class Audit(NamedTuple):
    checked: int
    faults: list[str]
    strays: tuple[str, ...] = ()


def of_files(folder: RunFolder) -> Audit:
    refuse_links(folder.path)
    hosts = [check_raw_files(folder.host(name)) for name in folder.run().hosts]
    return Audit(
        checked=sum(files.listed for files in hosts),
        faults=[fault for files in hosts for fault in files.damage],
        strays=tuple(stray for files in hosts for stray in files.strays),
    )


def of_results(folder: RunFolder, results: Results) -> Audit:
    """A later reader may add figures. Each one that was stored must come out the same."""
    path = folder.path / "results.json"
    if damage := [fault for host in results.hosts for fault in host.damage]:
        return Audit(0, damage)
    if not path.exists():
        return Audit(0, ["results.json is missing; `rockslab report` writes it"])
    try:
        stored = {_name(one): one for one in read_json(path)["measurements"]}
        derived = {_name(one): one for one in (measurement.plain() for measurement in results.measurements)}
        faults = [
            f"results.json, {one['host']} {one['scenario']} {one['step']}, repeat {one['repeat']}: {fault}"
            for name, one in (derived | stored).items()
            for fault in _differences(stored.get(name), derived.get(name))
        ]
    except (KeyError, TypeError, AttributeError):
        return Audit(0, ["results.json is not as the lab writes it"])
    return Audit(len(stored), faults)


def _name(measurement: dict[str, Any]) -> str:
    return repr([measurement[field] for field in _IDENTITY])


def _differences(stored: dict[str, Any] | None, derived: dict[str, Any] | None) -> Iterator[str]:
    if not stored or not derived:
        yield "the raw files give no such measurement" if stored else "it is left out"
        return
    fields = ("valid", "comparable", "commands")
    ours = derived["metrics"] | {name: derived[name] for name in fields}
    for name, value in (stored["metrics"] | {name: stored[name] for name in fields}).items():
        if ours.get(name) != value:
            yield (
                "its commands are not the plan's"
                if name == "commands"
                else f"{name} is {value}, but the raw files give {ours.get(name)}"
            )
