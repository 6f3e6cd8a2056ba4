"""Holds the kernel's knobs at `values` for a whole job, and then puts the old ones back.

Drives are found anew under `volumes`, since their names may have changed before a run is resumed.
"""

import contextlib
from typing import Iterator

from rockslab.host import Json, Refusal
from rockslab.host.conditions import Scope
from rockslab.host.probe import knobs
from rockslab.host.runner import journal, workspace


@contextlib.contextmanager
def around_job(arguments: Json, job: Scope) -> Iterator[None]:
    files = knobs.of_host()
    for volume in arguments["volumes"]:
        workspace.check(dict(volume, tmpfs_bytes=0))
        for knob, paths in knobs.under(volume["path"]).items():
            files.setdefault(knob, []).extend(paths)
    for knob in arguments["values"]:
        if not files.get(knob):
            raise Refusal(f"The host no longer offers the setting {knob}. Start a new run.")
    with journal.changed(
        job.folder, {path: value for knob, value in arguments["values"].items() for path in files[knob]}
    ):
        yield


def recover(arguments: Json, folder: str) -> None:
    try:
        journal.restore(folder)
    except Refusal as refusal:
        # The end of this log becomes the run's error.
        with open(folder + "/runner.log", "a", encoding="utf-8") as log:
            print(refusal, file=log)
