"""Repeat a step's fio until its rate is steady."""

import contextlib
import os
import sys
from typing import Iterator

from rockslab.host import Json, dispatch
from rockslab.host.conditions import Scope


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    step.prefix += [sys.executable, "-I", "-S", os.path.abspath(dispatch.agent_path), "runner.steady.rounds"]
    yield
