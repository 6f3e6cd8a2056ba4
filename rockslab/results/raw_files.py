"""Which raw files belong to a host, and whether they are as they were collected. `hashes.json` decides both."""

import re
from pathlib import Path
from typing import NamedTuple

from rockslab.errors import LabError
from rockslab.host.files import sha256
from rockslab.results.store import HostFolder


class RawFiles(NamedTuple):
    listed: int
    faults: dict[str, list[str]]
    """By the name of a step's folder: each of its files that is missing, empty or changed."""
    strays: list[str]
    """Files and folders that are no part of the run."""
    were_edited: bool = False
    """A file that is missing or empty was lost. One with other content contradicts the stored results."""

    @property
    def damage(self) -> list[str]:
        return list(dict.fromkeys(fault for faults in self.faults.values() for fault in faults))


def check_raw_files(host: HostFolder) -> RawFiles:
    """Only files that lie in the folder are read, whatever names the list holds."""
    present = {path.relative_to(host.path).as_posix(): path for path in host.path.glob("raw/**/*") if path.is_file()}
    try:
        hashes = host.hashes()
    except LabError:
        fault = "cannot be read" if (host.path / "hashes.json").exists() else "is missing"
        folders = host.raw_folders().values()
        return RawFiles(0, {path.name: [f"{host.path.name}/hashes.json {fault}"] for path in folders}, [])
    steps, file_names = {_step(name) for name in hashes}, {Path(name).name for name in hashes}
    faults: dict[str, list[str]] = {}
    strays: dict[str, None] = {}
    were_edited = False
    for name in sorted(hashes | present):
        fault = ""
        if name not in present:
            fault = f"{_first_missing(host, name)} is missing"
        elif name in hashes:
            if sha256(present[name]) == hashes[name]:
                continue
            is_empty = not present[name].stat().st_size
            fault = f"{name} is empty" if is_empty else f"{name} was changed"
            were_edited |= not is_empty
        elif _step(name) in steps and present[name].name in file_names:
            # An engine would read a file with such a name, for example a LOG in a step that left none.
            fault, were_edited = f"{name} was added", True
        elif not present[name].name.startswith("."):
            strays[name if _step(name) in steps else f"raw/{_step(name)}"] = None
        if fault:
            faults.setdefault(_step(name), []).append(f"{host.path.name}/{fault}")
    return RawFiles(len(hashes), faults, [f"{host.path.name}/{name}" for name in strays], were_edited)


def _step(name: str) -> str:
    return name.split("/")[1]


def _first_missing(host: HostFolder, name: str) -> str:
    """A missing folder is named once, not through each of its files."""
    folders = (name[: slash.start()] for slash in re.finditer("/", name))
    return next((folder for folder in folders if not (host.path / folder).is_dir()), name)
