"""Records, before and after a step, the log of each `raw` drive and of those under the places of `roles`."""

import contextlib
from typing import Iterator

from rockslab.host import Json
from rockslab.host.conditions import Scope
from rockslab.host.disks import drive_logs, drives
from rockslab.host.disks.filesystems import block_device, drives_under


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    record: Json = {name: {"roles": ["data"]} for name in arguments["raw"]}
    step.records["drive_logs"] = record
    for role in arguments["roles"]:
        device = block_device(step.places[role])
        for name in drives.distinct(drives_under(device)) if device else []:
            record.setdefault(name, {"roles": []})["roles"].append(role)
    for name, drive in record.items():
        drive["namespaces"] = drives.namespaces_beside(name)
        drive["before"] = drive_logs.fetch(name)
    yield
    for name, drive in record.items():
        drive["after"] = drive_logs.fetch(name)
