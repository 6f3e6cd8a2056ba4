"""A `state_dir` that has no room left. The lab names it as the cause, and needs no room there to read a job."""

import contextlib
import errno
import os
from typing import Iterator, Optional

from rockslab.host import Json, Refusal
from rockslab.host.files import read_json
from rockslab.host.runner.recovery import recover

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


def _cause(folder: str) -> str:
    state_dir = os.path.dirname(os.path.dirname(folder))
    return f"The filesystem of state_dir ({state_dir}) has no room left. Make room there, or set another state_dir."


@contextlib.contextmanager
def named_as_cause(folder: str) -> Iterator[None]:
    """Around code that writes into a job's folder."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise Refusal(_cause(folder)) from None
        raise


def final_status(folder: str) -> Optional[Json]:
    """Of a job whose runner is not alive, after cleaning up behind it."""
    try:
        recover(folder)
    except OSError as error:
        if error.errno in NO_ROOM:
            return {"state": "failed", "error": _cause(folder)}
        raise
    status: Optional[Json] = read_json(os.path.join(folder, "status.json"))
    said = status.get("error", "") if status else ""
    # There may be room again by now, because the runner deletes its databases when it fails.
    if status and folder in said and any(os.strerror(code) in said for code in NO_ROOM):
        status["error"] = _cause(folder).replace("has no room left", "filled up")
    return status
