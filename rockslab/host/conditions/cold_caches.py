"""Starts a step with the page cache, dentries and inodes dropped."""

import contextlib
import os
from typing import Iterator

from rockslab.host import Json
from rockslab.host.conditions import Scope
from rockslab.host.probe import knobs


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    os.sync()  # Dirty pages would stay.
    with open(knobs.DROP_CACHES, "w", encoding="ascii") as file:
        file.write("3")
    step.records["cold_caches"] = True
    yield
