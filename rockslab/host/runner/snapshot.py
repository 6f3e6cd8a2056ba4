"""A loaded database, put aside so that each measurement starts from the same state without loading again."""

import os
import shutil
from typing import Iterable

from rockslab.host import Json
from rockslab.host.runner import workspace


def _copy(place: Json, source: str, target: str, immutable: Iterable[str]) -> None:
    """Files that are never changed, only deleted, are linked: that takes no time and no space."""
    suffixes = tuple(immutable)

    def copy_file(path: str, copy: str) -> None:
        try:
            (os.link if path.endswith(suffixes) else shutil.copyfile)(path, copy)
        except PermissionError:  # A filesystem without hard links.
            shutil.copyfile(path, copy)

    workspace.check(place)
    source, target = (os.path.join(place["path"], name) for name in (source, target))
    if os.path.exists(target):
        workspace.refuse_mounts_inside(target)
        shutil.rmtree(target)
    shutil.copytree(source, target, copy_function=copy_file)


def save(place: Json, immutable: Iterable[str]) -> None:
    _copy(place, "db", "loaded", immutable)


def restore(place: Json, immutable: Iterable[str]) -> None:
    _copy(place, "loaded", "db", immutable)
