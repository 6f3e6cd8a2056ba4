"""A host's raw files: taking them in, and checking that they are as they were collected. `hashes.json` lists them."""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rockslab.errors import LabError
from rockslab.host.files import in_turn, sha256
from rockslab.results.store import HostFolder, write_json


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


_RAW_FILE = re.compile(r"raw/\w[\w.-]*(/(?!\.\.?(/|$))[^/\0]+)+")
PARTIAL = ".arriving-"


@contextmanager
def receiving(host: HostFolder) -> Iterator[None]:
    """One collection at a time. It first clears away what one that was killed left half done."""
    with in_turn(host.path):
        for path in host.path.glob(f"{PARTIAL}*"):
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
        yield


def intact_steps(host: HostFolder) -> list[str]:
    """The steps' folders that the host need not send again."""
    faults = check_raw_files(host).faults
    return [path.name for path in host.raw_folders().values() if path.name not in faults]


def receive(archive_path: Path, hashes: dict[str, str], host: HostFolder, repair: bool = False) -> None:
    """Check every file against its hash, and only then move each step's folder into place.

    With `repair`, a folder that is in the way and is no intact copy is moved aside.
    """
    with tempfile.TemporaryDirectory(dir=host.path, prefix=PARTIAL) as scratch:
        try:
            with tarfile.open(archive_path) as archive:
                arrived = {member.name: sha256(_extract(archive, member, Path(scratch))) for member in archive}
        except (tarfile.TarError, EOFError) as error:
            raise LabError(f"The results were damaged on their way ({error}). Collect them again.") from None
        if arrived != hashes:
            raise LabError("The results that arrived differ from those on the host. Collect them again.")
        intact = intact_steps(host) if repair else None
        listing = host.path / "hashes.json"
        write_json(listing, hashes | (host.hashes() if listing.exists() else {}))
        (host.path / "raw").mkdir(exist_ok=True)
        for step in Path(scratch).glob("raw/*"):
            place = host.path / "raw" / step.name
            if intact is not None and step.name not in intact and place.exists():
                place.rename(tempfile.mkdtemp(dir=place.parent, prefix=f"{step.name}.damaged-"))
            if not place.exists():
                step.rename(place)


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> Path:
    content = archive.extractfile(member) if member.isreg() and _RAW_FILE.fullmatch(member.name) else None
    if content is None:
        raise LabError(f"The host sent {member.name!r}, which is no raw file. Nothing was stored; check that host.")
    path = folder / member.name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file)
    return path
