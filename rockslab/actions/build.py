"""Make sure that the host has every build that the run needs: cached, handed over from its kind, or built here."""

import re
from pathlib import Path
from typing import Any

from rockslab.actions import baseline, job, session
from rockslab.actions.build_cache import CacheEntry, alone_with
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import refuse_late_settings
from rockslab.build import source
from rockslab.build.compilers import refuse_old_compiler
from rockslab.build.pin import UPSTREAM, known_release
from rockslab.build.recipe import Build, BuildFailure, Recipe
from rockslab.engines import engine_named
from rockslab.engines.engine import Progress
from rockslab.errors import LabError
from rockslab.host.builder.cache import is_stray
from rockslab.phrases import show_seconds
from rockslab.results.repeats import grouped
from rockslab.results.store import write_json

HOLDER = "a build"
Order = dict[str, Any]
"""`Recipe.for_host`."""


def run(task: Task) -> Result:
    """With `offer`, only copy cached builds to the control node, so that no host builds what another has."""
    builds: dict[str, Build] = {}
    changed = False
    recipes = baseline.recipes(task)
    refuse_late_settings(task)
    compiled = [recipe for recipe, _ in recipes if recipe.compiles_cxx]
    for compiler, its_recipes in grouped(compiled, lambda recipe: recipe.env.get("CXX", "g++")).items():
        _refuse_unfit_compiler(task, compiler, its_recipes)
    for recipe, _ in recipes:
        if "/" in recipe.env.get("BINARY", ""):  # A path that is wrong is refused before any build, and by --check.
            _look_up(task, recipe.for_host({}))
    if task.check_mode:
        return {}
    for recipe, engine in recipes:
        order = recipe.for_host({title: build.prefix for title, build in builds.items()})
        cached = _look_up(task, order)
        if task.args.get("offer"):
            if not cached["record"]:
                return {}
            if recipe.compiles:
                with alone_with((shared := CacheEntry(task, cached["entry"])).path):
                    shared.take_from_host()
        elif not cached["record"]:
            _obtain(task, recipe, order, cached)
            cached, changed = _look_up(task, order), True
        builds[recipe.title] = Build(
            title=recipe.title,
            prefix=f"{cached['entry']}/prefix",
            built=True,
            commit=order["commit"],
            needs=tuple(builds[needed.title] for needed in recipe.needs),
            **cached["record"],
        )
        if engine:
            engine_named(engine).vet(builds[recipe.title])
    session.save("builds", task.host, {title: build.plain() for title, build in builds.items()})
    prefixes = {title: build.prefix for title, build in builds.items()}
    if not task.args.get("offer") and not task.variable("_rockslab_progress", {}).get("is_probed"):
        task.say("\n".join(f"{title} is in {prefix}" for title, prefix in prefixes.items()))
    return {"changed": changed, "ansible_facts": {"rockslab_builds": prefixes}}


def _refuse_unfit_compiler(task: Task, name: str, recipes: list[Recipe]) -> None:
    """Before the first build, so that an A/B run does not build one side and then refuse the other."""
    if ignored := [variable for variable in task.environment if is_stray(variable)]:
        task.warn(f"Builds ignore {', '.join(ignored)} in `environment`, so that equal builds stay equal.")
    macros = task.call_as_login("builder.cache.compiler_macros", compiler=name)
    if macros is None and task.check_mode and name == "g++":
        return  # The run would install it.
    if macros is None:
        raise LabError(f"{name} is not a C++ compiler on this host. Install it, or name another with -e compiler=.")
    for recipe in recipes:
        if recipe.source and recipe.source.upstream == UPSTREAM:
            if release := known_release(recipe.source.commit):
                refuse_old_compiler(name, macros, release.version)
            elif not task.check_mode and not _look_up(task, recipe.for_host({}))["record"]:
                refuse_old_compiler(name, macros, source.rocksdb_version(_fetch(recipe.source)))


def _fetch(wanted: source.Source) -> source.Archive:
    with alone_with(source.default_cache() / wanted.commit):
        return source.fetch(wanted, source.default_cache())


def _look_up(task: Task, order: Order) -> Any:
    return task.call_as_login(
        "builder.cache.look_up", recipe=order, cache_dir=session.login(task.host).settings.cache_dir
    )


def _obtain(task: Task, recipe: Recipe, order: Order, cached: dict[str, Any]) -> None:
    if not recipe.compiles:
        _build(task, recipe, order, cached)
        return
    if cached["changes"]:
        task.say(f"the cached build of {recipe.title} cannot be used: {'; '.join(cached['changes'])}")
    shared = CacheEntry(task, cached["entry"])
    with alone_with(shared.path):
        if not shared.is_intact():
            shared.clear()
            _build(task, recipe, order, cached)
            if len(task.variable("ansible_play_hosts")) > 1:
                shared.take_from_host()
            return
    shared.put_on_host()
    task.say(f"received {recipe.title} from a host of its kind")


def _build(task: Task, recipe: Recipe, order: Order, cached: dict[str, Any]) -> None:
    name = "build-" + cached["entry"].rpartition("/")[2]
    folder, title = job.folder(task, name), f"building {recipe.title}"
    job.claim(task, name)
    if task.call_as_login("runner.watch.follow", folder=folder)["state"] != "running":
        document = {"recipe": order, "entry": cached["entry"], "source_sha256": None, "origin": ""}
        if recipe.source:
            archive = _fetch(recipe.source)
            task.say(f"{title}, from {'where it stopped' if cached['unpacked'] else archive.origin}")
            if not cached["unpacked"]:
                task.put(archive.path, task.call_as_login("builder.cache.inbox", entry=cached["entry"]))
            document |= {"source_sha256": archive.sha256, "origin": archive.origin}
        if recipe.upload:
            task.put(Path(recipe.upload), task.call_as_login("builder.cache.inbox", entry=cached["entry"]))
        hang_limit = session.login(task.host).settings.hang_limit
        task.call_as_login(
            "builder.cache.start",
            folder=folder,
            job=job.header(task, HOLDER),
            order=document,
            hang_limit_seconds=hang_limit,
        )

    def report(status: job.Look) -> None:
        if "seconds" in status:
            counts = re.findall(r"^objects (\d+)/(\d+)$", status["stdout"], re.MULTILINE)
            fraction = int(counts[-1][0]) / int(counts[-1][1]) if counts else None
            task.say(job.progress_line(title, status["seconds"], Progress(fraction)))

    status = job.watch(task, name, report)
    if [step["status"] for step in status["ended"]] != ["finished"]:
        said = status.get("error") or task.call_as_login("runner.watch.last_words", folder=folder, step="build")
        if path := task.variable("rockslab_failure_file"):
            commits = tuple(needed.source.commit for needed in recipe.with_needs() if needed.source)
            write_json(Path(path), BuildFailure(title=recipe.title, commits=commits).plain())
        raise LabError(
            f"{recipe.title} was not built. Another run goes on from where it stopped.\n{said.strip()[-2000:]}"
        )
    task.call_as_login("runner.jobs.discard", folder=folder)
    if recipe.compiles:
        task.say(f"built {recipe.title} in {show_seconds(status['ended'][0]['seconds'])}")
