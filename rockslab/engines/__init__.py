"""Engines: the programs that do the work. Each folder here but rocksdb/ is one, and holds its `ENGINE`."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from rockslab.errors import unknown

if TYPE_CHECKING:  # A command that needs only the names must start quickly.
    from rockslab.engines.engine import Engine

_SHARED = "rocksdb"


@cache
def engine_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg and module.name != _SHARED)


@cache
def engine_named(name: str) -> "Engine":
    if name not in engine_names():
        raise unknown("engine", name, engine_names())
    engine: Engine = import_module(f"{__name__}.{name}").ENGINE
    return engine


def measures_storage(name: str) -> bool:
    from rockslab.engines.abilities import MeasuresStorage

    return isinstance(engine_named(name), MeasuresStorage)
