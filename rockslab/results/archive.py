"""Taking in an archive of raw files from a host, which is trusted with nothing."""

import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rockslab.errors import LabError
from rockslab.host.files import in_turn, sha256
from rockslab.results.raw_files import check_raw_files
from rockslab.results.store import HostFolder, write_json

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
