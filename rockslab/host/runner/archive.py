"""Packing a job's finished steps for the control node."""

import glob
import os
import tarfile
import tempfile
from typing import Dict, List

from rockslab.host import Json, Refusal
from rockslab.host.files import read_json, sha256

_SPARE_FOLDERS = ("/var/tmp", "/tmp", "/dev/shm")
"""For the archive, if the job's own folder has no room for it."""


def pack(folder: str, documents: List[str], have: List[str]) -> Json:
    """Archive the steps that have ended and are not in `have`. A step's folder never changes once it has ended."""
    ended = glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json"))
    hashes = {}
    for step in sorted(map(os.path.dirname, ended)):
        if os.path.basename(step) in have:
            continue
        for parent, _, names in os.walk(step):
            for file in (os.path.join(parent, name) for name in sorted(names)):
                if os.path.isfile(file) and not os.path.islink(file):
                    hashes[os.path.relpath(file, folder)] = sha256(file)
    contents = {name: read_json(os.path.join(folder, name)) for name in documents}
    failures = []
    for place in (folder, *_SPARE_FOLDERS):
        try:
            return {"path": _archive(folder, hashes, place), "hashes": hashes, "documents": contents}
        except OSError as error:
            failures.append(f"{place}: {error.strerror}")
    raise Refusal(
        f"The results cannot be packed for the copy ({'; '.join(failures)}). They are safe on the host.\n"
        "Make room in state_dir or /var/tmp, then run `ansible-playbook rockslab.lab.collect`."
    )


def _archive(folder: str, hashes: Dict[str, str], place: str) -> str:
    descriptor, path = tempfile.mkstemp(prefix="rockslab-results-", suffix=".tar.gz", dir=place)
    try:
        with open(descriptor, "wb") as file:
            owner = os.stat(folder)
            os.fchown(descriptor, owner.st_uid, owner.st_gid)
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
                for name in hashes:
                    archive.add(os.path.join(folder, name), name)
    except OSError:
        os.unlink(path)
        raise
    return path


def discard(path: str) -> None:
    os.unlink(path)
