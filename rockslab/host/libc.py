"""The calls to Linux that Python lacks."""

import ctypes
import os
import signal

_LIBC = ctypes.CDLL(None, use_errno=True)
_PR_SET_PDEATHSIG = 1


def call(function: str, *arguments: object) -> None:
    if getattr(_LIBC, function)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def end_with_parent() -> None:
    call("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL)
