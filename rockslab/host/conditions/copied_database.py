"""Before a step, copies the user's database at `path` into the step's own folder. The original is only read."""

import contextlib
import os
import shutil
from typing import Iterator

from rockslab.host import Json, Refusal
from rockslab.host.conditions import Scope
from rockslab.host.probe import databases
from rockslab.host.runner import page_cache


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    source, target = arguments["path"], step.places["data"]
    paths = databases.files(source)
    size = sum(map(os.path.getsize, paths))
    if size > shutil.disk_usage(target).free:
        raise Refusal(f"A copy of {source} needs {size:,} bytes, and {target} has fewer free. Set data_dir.")
    for path in paths:
        shutil.copyfile(path, os.path.join(target, os.path.basename(path)))
    page_cache.evict(target)  # Otherwise the step would read the copy from memory, while it is still written out.
    step.records["copied_database"] = {"path": source, "files": len(paths), "size_bytes": size}
    yield
