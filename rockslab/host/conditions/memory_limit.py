"""Holds a step, with the page cache that it fills, to `bytes` of memory. Where no cgroup can be had, it records why."""

import contextlib
import glob
import os
from typing import Iterator

from rockslab.host import Json
from rockslab.host.conditions import Scope
from rockslab.host.files import read_json, write_json
from rockslab.host.runner import cgroups, page_cache

_NOTE = "cgroup.json"


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    record: Json = {}
    step.records["memory_limit"] = record
    reasons = []
    for group in cgroups.candidates():
        # Before the cgroup exists, so that `recover` finds it whenever the runner dies.
        write_json(os.path.join(step.folder, _NOTE), group.path)
        try:
            group.create(arguments["bytes"])
            break
        except OSError as error:
            reasons.append(f"{os.path.dirname(group.path)}: {error.strerror or error}")
    else:
        reason = reasons[0] if reasons else "no cgroup above this process offers the memory controller"
        record["unavailable"] = f"{reason}. It needs root, or a cgroup delegated to the user."
        yield
        return
    try:
        record.update(bytes=arguments["bytes"], cgroup_version=group.version)
        for folder in step.places.values():
            page_cache.evict(folder)  # Pages that an earlier step cached belong to no limit, and would stay.
        step.in_child.append(group.join)
        yield
    finally:
        record["oom_kills"] = group.oom_kills()
        cgroups.remove(group.path)


def recover(arguments: Json, folder: str) -> None:
    for note in glob.glob(os.path.join(glob.escape(folder), "raw", "**", _NOTE), recursive=True):
        cgroups.remove(read_json(note) or "")
