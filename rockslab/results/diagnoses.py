"""What a diagnosis needs from the rest of a run: the host, its fio baseline, and the variables of the run."""

import posixpath
import shlex
from typing import Any

from rockslab.build.pin import known_release
from rockslab.diagnosis.diagnose import Diagnosed, diagnose
from rockslab.diagnosis.experiments import Rerun
from rockslab.diagnosis.observation import Capacity, DriveSpeed
from rockslab.engines import engine_named
from rockslab.engines.abilities import MeasuresStorage, demand_of
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.plan.model import Series
from rockslab.plan.variables import applied_by, lab_variables, variables_of
from rockslab.request.model import BASELINE
from rockslab.request.variables import Aspect
from rockslab.results.store import HostRecord, Run

BASELINE_FIGURES = {
    "reads_per_sec": ("randread", "ops_per_sec", 1),
    "read_bytes_per_sec": ("seqread", "io_mb_per_sec", 1e6),
    "written_bytes_per_sec": ("seqwrite", "io_mb_per_sec", 1e6),
    "read_us": ("oneread", "micros_per_op", 1),
    "sync_us": ("fsync", "micros_per_op", 1),
}
"""For each field of `DriveSpeed`: the baseline's step, its metric, and the metric's unit."""


class Diagnoser:
    """It diagnoses the readings of one host in the order of its plan, in which a volume's baseline comes first."""

    def __init__(self, name: str, record: HostRecord, run: Run, is_own: bool) -> None:
        """`is_own` says that this control node began the run."""
        self._name, self._facts, self._request = name, record.facts, run.request.for_host(name)
        self._works, self._is_own = run.works, is_own
        self._speeds: dict[str, dict[str, Any]] = {}

    def __call__(self, series: Series, raw: RawStep | None, reading: Reading) -> Diagnosed:
        engine = engine_named(series.engine)
        if series.scenario == BASELINE and not reading.problems:
            self._speeds.setdefault(_volume(series, "data"), {}).update(
                (field, unit * reading.metrics[metric])
                for field, (step, metric, unit) in BASELINE_FIGURES.items()
                if step == reading.benchmark and metric in reading.metrics
            )
            if reading.benchmark in ("randread", "seqread") and reading.details.get("bound_by_cpu"):
                self._speeds[_volume(series, "data")]["reads_were_bound_by_cpu"] = True
        if not raw or isinstance(engine, MeasuresStorage) or reading.problems:
            return Diagnosed()
        of_wal = self._speeds.get(_volume(series, "wal") or _volume(series, "data"), {})
        drive = DriveSpeed(**self._speeds.get(_volume(series, "data"), {}))._replace(sync_us=of_wal.get("sync_us"))
        machine = Capacity(self._facts.usable_threads, self._facts.memory_bytes, drive)
        demand = demand_of(engine, raw.command.flags, reading.benchmark)
        return diagnose(raw, reading, demand, machine, self._rerun(series, raw.command))

    def _rerun(self, series: Series, command: Command) -> Rerun:
        settings, engine = self._request.settings, engine_named(series.engine)
        if scenario := self._request.scenarios.get(series.scenario):
            settings = applied_by(scenario, settings)
        # A run from elsewhere may hold any name, such as one of Ansible's own variables.
        settings = settings.without(settings.engine_variables.keys() - engine.variables.declared().keys())
        variables: dict[str, Any] = {
            "scenarios": self._scenario_to_name(series.scenario),
            "rocksdb": self._rocksdb(series) if settings.rocksdb else [],
            "rocksdb_repo": settings.rocksdb_repo,
            **variables_of(settings, Aspect.BUILD, Aspect.WORK),
            **self._chosen_by_the_lab(series),
            "command_prefix": shlex.join(command.prefix),
        }
        # Of a sweep, only this point is repeated.
        for name, value in command.point.items():
            if name in settings.flags:
                variables["flags"][name] = value
            elif name in variables and name != "variant":
                variables[name] = value
            elif name == engine.threads_flag:
                variables["threads"] = value
        for volume in self._facts.volumes:
            if volume.offer in ("data_dir", "wal_dir"):
                variables[volume.offer] = volume.path
        if not self._is_own:
            for name in self._untrusted_variables(series):
                variables.pop(name, None)
        ignores_threads = engine.is_load(command.flags) and engine.threads_flag
        return Rerun(variables, "" if self._name == "localhost" else self._name, ignores_threads or "")

    def _scenario_to_name(self, name: str) -> str:
        """The value of `scenarios` that runs this one again, and as few others as possible."""
        given = self._request.settings.scenarios
        for path in given:
            if posixpath.basename(path).rpartition(".")[0] == name:
                return path
        scenario = self._request.scenarios.get(name)
        is_shipped = scenario and scenario.suite
        return name if is_shipped else ",".join(given)

    def _untrusted_variables(self, series: Series) -> list[str]:
        """Through these, a run from elsewhere could have a pasted command run its own code."""
        names = [name for name, variable in lab_variables().items() if variable.runs_code]
        return [*names, "rocksdb", "rocksdb_repo"] if self._has_own_source(series) else names

    def _has_own_source(self, series: Series) -> bool:
        """Building a commit that is no release runs its Makefile."""
        pins = self._request.pins.get(series.scenario, ())
        names = [name for name in self._request.settings.rocksdb if name not in ("system", "published")]
        is_named = any(not (known_release(name) or name.startswith("/")) for name in names)
        return is_named or any(pin.kind == "source" and not known_release(pin.commit) for pin in pins)

    def _chosen_by_the_lab(self, series: Series) -> dict[str, Any]:
        """The `keys` and `duration` that a budget chose, and duration=auto."""
        chosen: dict[str, Any] = {}
        for work in self._works:
            is_of_host = not work.hosts or self._name in work.hosts
            if is_of_host and (work.scenario.name, work.engine) == (series.scenario, series.engine):
                chosen = applied_by(work.scenario, work.settings).model_dump(
                    include={"keys", "duration"}, exclude_none=True
                )
        if "duration" in series.choice:
            chosen["duration"] = "auto"
        return chosen

    def _rocksdb(self, series: Series) -> list[str]:
        """A label such as `main@1a2b3c4d5e` is no value of `rocksdb`, so such a build is repeated with all others."""
        given = list(self._request.settings.rocksdb)
        pins = self._request.pins.get(series.scenario, ())
        name = next((pin.release for pin in pins if pin.label == series.rocksdb and pin.release), series.rocksdb)
        is_value = name != series.rocksdb or name in given
        return [name] if is_value and len(given) > 1 else given


def _volume(series: Series, role: str) -> str:
    place = series.places.get(role)
    return posixpath.dirname(place.path) if place and place.kind != "tmpfs" else ""
