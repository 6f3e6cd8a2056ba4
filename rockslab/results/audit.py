"""Checking a stored run: its raw files against their hashes, and its results against those files."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rockslab.errors import LabError
from rockslab.host.files import sha256
from rockslab.results.folders import refuse_links
from rockslab.results.model import Results
from rockslab.results.store import HostFolder, RunFolder, read_json

_IDENTITY = ("host", "raw", "scenario", "step", "build", "repeat", "benchmark", "parameters")


class Audit(NamedTuple):
    checked: int
    faults: list[str]


def of_files(folder: RunFolder) -> Audit:
    """Only files that lie in the folder are read, whatever names its lists hold."""
    refuse_links(folder.path)
    hosts = [folder.host(name) for name in folder.run().hosts]
    audits = [_of_host(host) for host in hosts]
    return Audit(sum(one.checked for one in audits), [fault for one in audits for fault in one.faults])


def _of_host(host: HostFolder) -> Audit:
    listing = host.path / "hashes.json"
    listed = read_json(listing) if listing.exists() else {}
    if not isinstance(listed, dict):
        raise LabError(f"{listing} is no list of hashes. Restore it from a copy.")
    files = (path for path in host.path.glob("raw/**/*") if path.is_file() and not path.name.startswith("."))
    found = {path.relative_to(host.path).as_posix(): sha256(path) for path in files}
    faults = [
        f"{host.path.name}/{name} "
        + ("is missing" if name not in found else "was changed" if name in listed else "was added")
        for name in sorted(listed | found)
        if listed.get(name) != found.get(name)
    ]
    return Audit(len(listed), faults)


def of_results(folder: RunFolder, results: Results) -> Audit:
    """A later reader may add figures. Each one that was stored must come out the same."""
    path = folder.path / "results.json"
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
