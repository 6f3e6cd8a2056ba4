"""Make sure that the host has every build that the run needs: cached, handed over from its kind, or built here."""

import fcntl
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rockslab.actions import job
from rockslab.actions.begin import refuse_late_settings
from rockslab.actions.draft import DraftFolder
from rockslab.actions.ledger import Ledger
from rockslab.actions.registered import Begun, Built, Login, Surveyed
from rockslab.actions.survey import recipes_for
from rockslab.actions.task import Result, Task
from rockslab.build import source
from rockslab.build.compilers import refuse_old_compiler
from rockslab.build.pin import UPSTREAM, known_release
from rockslab.build.recipe import Build, BuildFailure, Recipe
from rockslab.engines import engine_named
from rockslab.engines.abilities import Progress, VetsBuilds
from rockslab.errors import LabError
from rockslab.findings.playbooks import PlayWarning
from rockslab.host.builder.cache import is_stray
from rockslab.host.files import sha256
from rockslab.phrases import show_seconds
from rockslab.results.repeats import grouped
from rockslab.results.store import write_json

HOLDER = "a build"
Order = dict[str, Any]
"""`Recipe.for_host`."""


def offer_builds(task: Task, run: Begun, login: Login, survey: Surveyed) -> Result:
    """Copy the host's cached builds to the control node, so that no host builds what another of its kind has."""
    if task.check_mode:
        return {"offered": []}
    builds: dict[str, Build] = {}
    for recipe, engine in _checked_recipes(task, run, login, survey):
        order = _order(recipe, builds)
        cached = _look_up(task, login, order)
        if not cached["record"]:
            break
        if recipe.compiles:
            shared = CacheEntry(task, cached["entry"])
            with _alone_with(shared.path):
                shared.take_from_host()
        builds[recipe.title] = _vetted(recipe, engine, order, cached, builds)
    return {"offered": list(builds)}


def build(task: Task, run: Begun, login: Login, survey: Surveyed) -> Result:
    recipes = _checked_recipes(task, run, login, survey)
    if task.check_mode:
        return Built(draft="", builds={}).result()  # No run can start with it.
    builds: dict[str, Build] = {}
    changed = False
    for recipe, engine in recipes:
        order = _order(recipe, builds)
        cached = _look_up(task, login, order)
        if not cached["record"]:
            _obtain(task, login, recipe, order, cached)
            cached, changed = _look_up(task, login, order), True
        builds[recipe.title] = _vetted(recipe, engine, order, cached, builds)
    prefixes = {title: made.prefix for title, made in builds.items()}
    if not survey.is_checked:  # The role runs alone, so the builds are what the user wants.
        task.say("\n".join(f"{title} is in {prefix}" for title, prefix in prefixes.items()))
    built = Built(draft=run.draft, builds=builds)
    return built.result() | {"changed": changed, "ansible_facts": {"rockslab_builds": prefixes}}


def _checked_recipes(task: Task, run: Begun, login: Login, survey: Surveyed) -> list[tuple[Recipe, str | None]]:
    """A compiler or a path that is wrong is refused before any build, and by --check."""
    recipes = recipes_for(DraftFolder(run.draft).draft().run.request.for_host(task.host), survey.facts)
    refuse_late_settings(task, run)
    compiled = [recipe for recipe, _ in recipes if recipe.compiles_cxx]
    for compiler, its_recipes in grouped(compiled, lambda recipe: recipe.env.get("CXX", "g++")).items():
        _refuse_unfit_compiler(task, login, compiler, its_recipes)
    for recipe, _ in recipes:
        if "/" in recipe.env.get("BINARY", ""):
            _look_up(task, login, recipe.for_host({}))
    return recipes


def _order(recipe: Recipe, builds: dict[str, Build]) -> Order:
    return recipe.for_host({title: earlier.prefix for title, earlier in builds.items()})


def _vetted(
    recipe: Recipe, engine: str | None, order: Order, cached: dict[str, Any], builds: dict[str, Build]
) -> Build:
    made = Build(
        title=recipe.title,
        prefix=f"{cached['entry']}/prefix",
        built=True,
        commit=order["commit"],
        needs=tuple(builds[needed.title] for needed in recipe.needs),
        **cached["record"],
    )
    if engine and isinstance(vetting := engine_named(engine), VetsBuilds):
        vetting.vet(made)
    return made


def _refuse_unfit_compiler(task: Task, login: Login, name: str, recipes: list[Recipe]) -> None:
    """Before the first build, so that an A/B run does not build one side and then refuse the other."""
    if ignored := [variable for variable in task.environment if is_stray(variable)]:
        task.warn(PlayWarning.BUILDS_IGNORE_ENVIRONMENT(names=ignored))
    macros = task.call_as_login("builder.cache.compiler_macros", compiler=name)
    if macros is None and task.check_mode and name == "g++":
        return  # The run would install it.
    if macros is None:
        raise LabError(f"{name} is not a C++ compiler on this host. Install it, or name another with -e compiler=.")
    for recipe in recipes:
        if recipe.source and recipe.source.upstream == UPSTREAM:
            if release := known_release(recipe.source.commit):
                refuse_old_compiler(name, macros, release.version)
            elif not task.check_mode and not _look_up(task, login, recipe.for_host({}))["record"]:
                refuse_old_compiler(name, macros, source.rocksdb_version(_fetch(recipe.source)))


def _fetch(wanted: source.Source) -> source.Archive:
    with _alone_with(source.default_cache() / wanted.commit):
        return source.fetch(wanted, source.default_cache())


def _look_up(task: Task, login: Login, order: Order) -> Any:
    return task.call_as_login("builder.cache.look_up", recipe=order, cache_dir=login.cache_dir)


def _obtain(task: Task, login: Login, recipe: Recipe, order: Order, cached: dict[str, Any]) -> None:
    if not recipe.compiles:
        _build(task, login, recipe, order, cached)
        return
    if cached["changes"]:
        task.say(f"the cached build of {recipe.title} cannot be used: {'; '.join(cached['changes'])}")
    shared = CacheEntry(task, cached["entry"])
    with _alone_with(shared.path):
        if not shared.is_intact():
            shared.clear()
            _build(task, login, recipe, order, cached)
            if len(task.variable("ansible_play_hosts")) > 1:
                shared.take_from_host()
            return
    shared.put_on_host()
    task.say(f"received {recipe.title} from a host of its kind")


def _build(task: Task, login: Login, recipe: Recipe, order: Order, cached: dict[str, Any]) -> None:
    name = "build-" + cached["entry"].rpartition("/")[2]
    folder, title = f"{login.jobs_dir}/{name}", f"building {recipe.title}"
    Ledger.of_this_playbook().note_job(task.host, name, login.jobs_dir)
    if task.call_as_login("runner.jobs.follow", folder=folder)["state"] != "running":
        origin = _send_sources(task, recipe, cached)
        task.call_as_login(
            "builder.cache.start",
            folder=folder,
            job=job.header(task, login, HOLDER),
            order={"recipe": order, "entry": cached["entry"]} | origin,
            hang_limit_seconds=login.hang_limit,
        )

    def report(status: job.Look) -> None:
        if "seconds" in status:
            counts = re.findall(r"^objects (\d+)/(\d+)$", status["stdout"], re.MULTILINE)
            fraction = int(counts[-1][0]) / int(counts[-1][1]) if counts else None
            task.say(job.progress_line(title, status["seconds"], Progress(fraction)))

    status = job.watch(task, login, name, report)
    if [step["status"] for step in status["ended"]] != ["finished"]:
        said = status.get("error") or task.call_as_login("runner.jobs.last_words", folder=folder, step="build")
        if path := task.variable("rockslab_failure_file"):
            commits = tuple(needed.source.commit for needed in recipe.with_needs() if needed.source)
            write_json(Path(path), BuildFailure(title=recipe.title, commits=commits).plain())
        raise LabError(
            f"{recipe.title} was not built. Another run goes on from where it stopped.\n{said.strip()[-2000:]}"
        )
    task.call_as_login("runner.jobs.discard", folder=folder)
    if recipe.compiles:
        task.say(f"built {recipe.title} in {show_seconds(status['ended'][0]['seconds'])}")


def _send_sources(task: Task, recipe: Recipe, cached: dict[str, Any]) -> dict[str, str | None]:
    """Where they come from, for the build's record."""
    origin: dict[str, str | None] = {"source_sha256": None, "origin": ""}
    if recipe.source:
        archive = _fetch(recipe.source)
        task.say(f"building {recipe.title}, from {'where it stopped' if cached['unpacked'] else archive.origin}")
        if not cached["unpacked"]:
            task.put(archive.path, task.call_as_login("builder.cache.inbox", entry=cached["entry"]))
        origin = {"source_sha256": archive.sha256, "origin": archive.origin}
    if recipe.upload:
        task.put(Path(recipe.upload), task.call_as_login("builder.cache.inbox", entry=cached["entry"]))
    return origin


@contextmanager
def _alone_with(path: Path) -> Iterator[None]:
    """One host's worker at a time. If it dies, the next takes over."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


class CacheEntry:
    """A build in the control node's store, from which all hosts of one kind get what one of them has built."""

    def __init__(self, task: Task, entry: str) -> None:
        self._task, self._entry = task, entry
        name = f"{Path(entry).name}-{task.call_as_login('builder.handover.kind')}"
        self.path = source.default_cache().with_name("depot") / f"{name}.tgz"

    def _digest(self) -> str | None:
        note = self.path.with_suffix(".sha256")
        return note.read_text() if note.exists() and self.path.exists() else None

    def is_intact(self) -> bool:
        return self._digest() == sha256(self.path) if self._digest() else False

    def take_from_host(self) -> None:
        """Take the host's build, unless one is here."""
        if self._digest():
            return
        remote = self._path_on_host()
        if not (digest := self._task.call_as_login("builder.handover.pack", entry=self._entry, archive=remote)):
            return
        self._task.fetch(remote, self.path)
        self._task.call_as_login("runner.archive.discard", path=remote)
        self.path.with_suffix(".sha256").write_text(digest)

    def clear(self) -> None:
        self.path.with_suffix(".sha256").unlink(missing_ok=True)

    def put_on_host(self) -> None:
        remote, digest = self._path_on_host(), self._digest()
        self._task.put(self.path, remote)
        self._task.call_as_login("builder.handover.unpack", entry=self._entry, archive=remote, archive_sha256=digest)

    def _path_on_host(self) -> str:
        return str(self._task.call_as_login("builder.handover.archive_path", entry=self._entry, host=self._task.host))
