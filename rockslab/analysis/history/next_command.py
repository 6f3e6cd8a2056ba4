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
from rockslab.request.variables import Part


def bisect_command(track: Track, before: RunFigure, after: RunFigure) -> str:
    """Empty if both runs had the same commit, or if `bisect` cannot measure the step."""
    good, bad = (side.work.build.get("commit") for side in (before, after))
    if good and bad and good != bad and engine_named(track.case.engine).measures_rocksdb:
        with suppress(LabError, KeyError):  # run.json is damaged, and the history does not need it otherwise.
            return _command(track, after, good, bad)
    return ""


def _command(track: Track, after: RunFigure, good: str, bad: str) -> str:
    case, host = track.case, after.samples[0].host
    request = after.run.folder.run().request.for_host(host)
    pin = next((pin for pin in request.pins[case.scenario] if pin.commit.startswith(bad)), None)
    words = ["rockslab", "bisect", _scenario(request, case.scenario), "--good", good, "--bad", bad]
    # The commits of `rocksdb=PATH` are in that checkout.
    checkouts = [name for name in request.settings.rocksdb if name.startswith(("/", "~", "."))]
    repo = request.settings.rocksdb_repo or next(iter(checkouts), "")
    words += ["--repo", repo] if repo else []
    words += ["--step", case.step, "--metric", track.metric]
    words += [] if host.partition(" (")[0] == "localhost" else ["-l", host.partition(" (")[0]]
    variables = _variables(request, track, after.run.digest.axes)
    built = pin.model_dump(include={"allocator", "cxxflags", "compiler"}) if pin else {}
    built["compiler"] = built.get("compiler") or request.settings.compiler
    return command_line(words, variables | built)


def _scenario(request: Request, name: str) -> str:
    """A run stores its scenarios as they were typed, so a user's own scenario is the file with that name."""
    files = [PurePath(text) for text in request.settings.scenarios if text.lower().endswith((".yml", ".yaml"))]
    named = [path for path in files if path.stem == name] or ([] if name in shipped_names() else files)
    return str(named[0].with_stem(name) if "*" in named[0].stem else named[0]) if len(named) == 1 else name


def _variables(request: Request, track: Track, axes: tuple[str, ...]) -> dict[str, Any]:
    """The run's variables, with each sweep narrowed to the track's point."""
    settings, scenario = request.settings, request.scenarios[track.case.scenario]
    point = {axis: value for axis, value in track.case.parameters if axis in axes}
    threads = point.pop(engine_named(track.case.engine).threads_flag or "", None) if settings.thread_counts else None
    narrowed = settings.but(
        flags=settings.flags | {axis: value for axis, value in point.items() if axis not in scenario.variants},
        thread_counts=(),
        variant=tuple(value for axis, value in point.items() if axis in scenario.variants),
    )
    variables = variables_of(applied_by(scenario, narrowed), Part.WORK)
    return variables | ({"threads": threads} if threads else {})
