"""Conditions: what holds while a job or a step runs, such as a memory limit or a CPU governor.

The plan names them, with arguments. A condition is a module of this package with any of:

- `around_job(arguments, job)` and `around_step(arguments, step)`, context managers;
- `recover(arguments, folder)`, which undoes what a killed runner left. `folder` is the job's.
"""

import contextlib
import importlib
from typing import Any, Callable, Dict, List

from rockslab.host import Json


class Scope:
    """What a condition may read and change."""

    def __init__(self, folder: str, places: Dict[str, str]) -> None:
        self.folder = folder
        """The job's or the step's folder. A step's is collected."""
        self.places = places
        """A step's database folders, by role."""
        self.prefix: List[str] = []
        """Words to put before a step's command."""
        self.in_child: List[Callable[[], None]] = []
        """Called in a step's process, before the program starts."""
        self.records: Json = {}
        """Stored as `conditions` in a step's outcome. Use the condition's name as the key."""


def _hook(name: str, hook: str) -> Any:
    return getattr(importlib.import_module(f"{__name__}.{name}"), hook, None)


def enter(stack: contextlib.ExitStack, hook: str, conditions: Json, scope: Scope) -> None:
    for name, arguments in conditions.items():
        manager = _hook(name, hook)
        if manager:
            stack.enter_context(manager(arguments, scope))


def recover(conditions: Json, folder: str) -> None:
    for name, arguments in conditions.items():
        undo = _hook(name, "recover")
        if undo:
            undo(arguments, folder)
