"""Starts a step with its whole database in the page cache."""

import contextlib
from typing import Iterator

from rockslab.host import Json
from rockslab.host.conditions import Scope
from rockslab.host.runner import page_cache


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    page_cache.fill(step.places["data"])
    yield
