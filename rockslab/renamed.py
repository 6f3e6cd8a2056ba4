"""The names that modules and parameters had in release 0.1.0. Each one leads to what has its place now."""

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

# The old module, the new one, and the old and new names of what was renamed in it.
RENAMED: dict[str, tuple[str, dict[str, str]]] = {
    "rockslab.comparison.sheets": ("rockslab.comparison.sample_sets", {"Sheet": "SampleSet"}),
    "rockslab.host.parcel": ("rockslab.host.archive", {}),
    "rockslab.plan.imagined": ("rockslab.plan.offline", {"imagined_plan": "offline_plan"}),
    "rockslab.results.parcel": ("rockslab.results.archive", {}),
    "rockslab.stages.depot": ("rockslab.stages.build_cache", {"Shelf": "CacheEntry"}),
}


class RenamedModules:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in RENAMED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        new, names = RENAMED[module.__name__]
        current = vars(import_module(new))
        vars(module).update({name: value for name, value in current.items() if not name.startswith("__")})
        vars(module).update({old: current[name] for old, name in names.items()})


def parameters(**current: str) -> Callable[[Function], Function]:
    """Let a function take its released keywords too. Each one is given with its current name."""

    def decorate(function: Function) -> Function:
        @wraps(function)
        def call(*values: object, **keywords: object) -> object:
            return function(*values, **{current.get(name, name): value for name, value in keywords.items()})

        return cast("Function", call)

    return decorate


def install() -> None:
    sys.meta_path.append(RenamedModules())
