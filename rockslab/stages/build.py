"""Make sure that the host has every build that the run needs."""

import fcntl
import re
from typing import Any

from rockslab.build import source
from rockslab.build.recipe import Build, Recipe
from rockslab.engines import engine_named
from rockslab.engines.engine import Progress
from rockslab.errors import LabError
from rockslab.stages import job, session
from rockslab.stages.task import Result, Task
from rockslab.values import show_seconds

HOLDER = "a build"


def run(task: Task) -> Result:
    builds: dict[str, Build] = {}
    changed = False
    for recipe, engine in session.run().request.recipes():
        order = recipe.for_host({title: build.prefix for title, build in builds.items()})
        cached = _look_up(task, order)
        if not cached["record"]:
            _build(task, recipe, order, cached)
            cached, changed = _look_up(task, order), True
        build = Build(title=recipe.title, prefix=f"{cached['entry']}/prefix", built=True, **cached["record"])
        needs = tuple(builds[needed.title] for needed in recipe.needs)
        builds[recipe.title] = build.but(commit=order["commit"], needs=needs)
        # What one engine's program is built on, such as RocksDB's library, must pass its own engine's checks too.
        if vetter := engine or ("db_bench" if recipe.name == "rocksdb" else None):
            engine_named(vetter).vet(builds[recipe.title])
    session.save("builds", task.host, {title: build.plain() for title, build in builds.items()})
    return {"changed": changed}


def _look_up(task: Task, order: dict[str, Any]) -> Any:
    return task.call_as_login("builder.look_up", recipe=order, cache_dir=session.login(task.host).settings.cache_dir)


def _fetch(wanted: source.Source) -> source.Archive:
    cache = source.default_cache()
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # One host's worker downloads, and the others find it cached.
        return source.fetch(wanted, cache)


def _build(task: Task, recipe: Recipe, order: dict[str, Any], cached: dict[str, Any]) -> None:
    name = "build-" + cached["entry"].rpartition("/")[2]
    folder = job.folder(task, name)
    archive = _fetch(recipe.source) if recipe.source else None
    if archive:
        task.say(
            f"building {recipe.title}"
            + (", from where it stopped" if cached["unpacked"] else f" from {archive.origin}")
        )
    job.claim(task, name)
    if task.call_as_login("jobs.follow", folder=folder)["state"] != "running":
        if archive and not cached["unpacked"]:
            task.put(archive.path, task.call_as_login("builder.inbox", entry=cached["entry"]))
        document = {"recipe": order, "entry": cached["entry"]}
        document |= {"source_sha256": archive and archive.sha256, "origin": archive.origin if archive else ""}
        task.call_as_login("builder.start", folder=folder, job=job.header(task, HOLDER), order=document)

    def report(status: job.Status) -> None:
        if "seconds" not in status:
            return
        counts = re.findall(r"^objects (\d+)/(\d+)$", status["stdout"], re.MULTILINE)
        task.say(
            job.progress_line(
                f"building {recipe.title}",
                status["seconds"],
                Progress(int(counts[-1][0]) / int(counts[-1][1]) if counts else None),
            )
        )

    status = job.watch(task, name, report)
    if [step["status"] for step in status["ended"]] != ["finished"]:
        said = status.get("error") or task.call_as_login("jobs.last_words", folder=folder, step="build").strip()[-2000:]
        raise LabError(f"{recipe.title} was not built ({status['state']}). Run again to go on from there.\n{said}")
    task.call_as_login("jobs.discard", folder=folder)
    if archive:
        task.say(f"built {recipe.title} in {show_seconds(status['ended'][0]['seconds'])}")
