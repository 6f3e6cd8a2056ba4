"""Packing a job's finished steps for the control node."""

import glob
import os
import tarfile
import uuid
from typing import List

from rockslab.host import Json
from rockslab.host.files import read_json, sha256


def pack(folder: str, documents: List[str], have: List[str]) -> Json:
    """Archive the steps that have ended and are not in `have`. A step's folder never changes once it has ended."""
    ended = glob.glob(os.path.join(glob.escape(folder), "raw", "*", "outcome.json"))
    hashes = {}
    path = os.path.join(folder, f"parcel-{uuid.uuid4().hex}.tar.gz")
    with tarfile.open(path, "w:gz", compresslevel=1, format=tarfile.GNU_FORMAT) as archive:
        for step in sorted(map(os.path.dirname, ended)):
            if os.path.basename(step) in have:
                continue
            for parent, _, names in os.walk(step):
                for file in (os.path.join(parent, name) for name in sorted(names)):
                    if os.path.isfile(file) and not os.path.islink(file):
                        name = os.path.relpath(file, folder)
                        hashes[name] = sha256(file)
                        archive.add(file, name)
    owner = os.stat(folder)
    os.chown(path, owner.st_uid, owner.st_gid)
    found = {name: read_json(os.path.join(folder, name)) for name in documents}
    return {"path": path, "hashes": hashes, "documents": found}


def discard(path: str) -> None:
    os.unlink(path)
