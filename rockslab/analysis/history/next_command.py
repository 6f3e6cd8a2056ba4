"""The `rockslab bisect` command that searches the commits between two runs of a track, with the track's own work."""

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from rockslab.analysis.history.tracks import RunFigure, Track
from rockslab.command_lines import command_line
from rockslab.engines import engine_named
from rockslab.errors import LabError
from rockslab.plan.request import Request
from rockslab.plan.variables import applied_by, variables_of
from rockslab.request.catalog import shipped_names
from rockslab.request.settings import Settings
from rockslab.request.variables import Aspect
from rockslab.results.store import is_own


def bisect_command(track: Track, before: RunFigure, after: RunFigure) -> str:
    """Empty if both runs had the same commit, or if `bisect` cannot measure the step."""
    good, bad = (side.work.build.get("commit") for side in (before, after))
    if good and bad and good != bad and engine_named(track.case.engine).measures_rocksdb:
        with suppress(LabError, KeyError):  # run.json is damaged, and the history does not need it otherwise.
            return _command(track, after, good, bad)
    return ""


def _command(track: Track, after: RunFigure, good: str, bad: str) -> str:
    case, host = track.case, after.samples[0].inventory_name
    request = after.run.folder.run().request.for_host(host)
    pin = next((pin for pin in request.pins[case.scenario] if pin.commit.startswith(bad)), None)
    words = ["rockslab", "bisect", _scenario(request, case.scenario), "--good", good, "--bad", bad]
    # The commits of `rocksdb=PATH` are in that checkout.
    checkouts = [name for name in request.settings.rocksdb if name.startswith(("/", "~", "."))]
    repo = request.settings.rocksdb_repo or next(iter(checkouts), "")
    words += ["--repo", repo] if repo else []
    words += ["--step", case.step, "--metric", track.metric]
    if host != "localhost":
        words += ["-l", host]
    variables = _variables(request, track, after.run.digest.axes)
    of_build = {name for name, variable in Settings.declared().items() if variable.aspect is Aspect.BUILD}
    built = pin.model_dump(include=of_build) if pin else {}
    built["compiler"] = built.get("compiler") or request.settings.compiler
    if not is_own(after.run.folder):
        built = {name: value for name, value in built.items() if not Settings.declared()[name].runs_code}
    return command_line(words, variables | built)


def _scenario(request: Request, name: str) -> str:
    """A run stores its scenarios as they were typed, so a user's own scenario is the file with that name."""
    files = [PurePath(text) for text in request.settings.scenarios if text.lower().endswith((".yml", ".yaml"))]
    candidates = [path for path in files if path.stem == name]
    if not candidates and name not in shipped_names():
        candidates = files
    if len(candidates) != 1:
        return name
    (path,) = candidates
    return str(path.with_stem(name) if "*" in path.stem else path)


def _variables(request: Request, track: Track, axes: tuple[str, ...]) -> dict[str, Any]:
    """The run's variables, with each sweep narrowed to the track's point."""
    settings, scenario = request.settings, request.scenarios[track.case.scenario]
    point = {axis: value for axis, value in track.case.parameters if axis in axes}
    threads, flags, variants = settings.threads, dict(settings.flags), []
    for axis, value in point.items():
        if settings.thread_counts and axis == engine_named(track.case.engine).threads_flag:
            threads = int(value) if value.isdigit() else value
        elif axis in scenario.variants:
            variants.append(value)
        else:
            flags[axis] = value
    narrowed = settings.but(threads=threads, thread_counts=(), flags=flags, variant=tuple(variants))
    return variables_of(applied_by(scenario, narrowed), Aspect.WORK)
