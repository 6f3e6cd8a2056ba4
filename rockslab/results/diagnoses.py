"""What a diagnosis needs from the rest of a run: the host, its fio baseline, and the variables of the run."""

import posixpath
from typing import Any

from rockslab.diagnosis.diagnose import Diagnosed, diagnose
from rockslab.diagnosis.experiments import Rerun
from rockslab.diagnosis.observation import Capacity, DriveSpeed
from rockslab.engines import engine_named
from rockslab.engines.raw import Command, RawStep, Reading
from rockslab.plan.model import Series
from rockslab.plan.request import BASELINE, Request
from rockslab.results.store import HostRecord

BASELINE_FIGURES = {
    "reads_per_sec": ("randread", "ops_per_sec", 1),
    "read_bytes_per_sec": ("seqread", "mb_per_sec", 1e6),
    "written_bytes_per_sec": ("seqwrite", "mb_per_sec", 1e6),
    "read_us": ("oneread", "micros_per_op", 1),
    "sync_us": ("fsync", "micros_per_op", 1),
}
"""For each field of `DriveSpeed`: the baseline's step, its metric, and the metric's unit."""
_REPEATED_VARIABLES = {
    *("size", "rocksdb_repo", "compiler", "allocator", "cxxflags"),
    *("keys", "duration", "threads", "settle", "time_limit", "flags"),
}


class Diagnoser:
    """It diagnoses the readings of one host in the order of its plan, in which a volume's baseline comes first."""

    def __init__(self, name: str, record: HostRecord, request: Request) -> None:
        self._name, self._facts, self._request = name, record.facts, request.for_host(name)
        self._speeds: dict[str, dict[str, float]] = {}

    def __call__(self, series: Series, raw: RawStep | None, reading: Reading) -> Diagnosed:
        engine = engine_named(series.engine)
        if series.scenario == BASELINE and not reading.problems:
            self._speeds.setdefault(_volume(series, "data"), {}).update(
                (field, unit * reading.metrics[metric])
                for field, (step, metric, unit) in BASELINE_FIGURES.items()
                if step == reading.benchmark and metric in reading.metrics
            )
        if not raw or engine.measures_storage or reading.problems:
            return Diagnosed()
        of_wal = self._speeds.get(_volume(series, "wal") or _volume(series, "data"), {})
        drive = DriveSpeed(**self._speeds.get(_volume(series, "data"), {}))._replace(sync_us=of_wal.get("sync_us"))
        machine = Capacity(self._facts.usable_threads, self._facts.memory_bytes, drive)
        demand = engine.demand(raw.command.flags, reading.benchmark)
        return diagnose(raw, reading, demand, machine, self._rerun(series, raw.command))

    def _rerun(self, series: Series, command: Command) -> Rerun:
        settings, engine = self._request.settings, engine_named(series.engine)
        scenario = self._request.scenarios.get(series.scenario)
        files = [name for name in settings.scenarios if posixpath.basename(name).rpartition(".")[0] == series.scenario]
        is_shipped = bool(scenario and scenario.suite)
        variables: dict[str, Any] = {
            "scenarios": files[0] if files else series.scenario if is_shipped else ",".join(settings.scenarios),
            "rocksdb": self._rocksdb(series),
            **settings.model_dump(mode="json", include=_REPEATED_VARIABLES, exclude_defaults=True),
            **{name: value for name, value in settings.engine_variables.items() if name in engine.variables},
            "variant": list(settings.variant),
            "command_prefix": list(command.prefix),
        }
        # Of a sweep, only this point is repeated.
        for name, value in command.point.items():
            if name in settings.flags:
                variables["flags"][name] = value
            elif name == engine.threads_flag:
                variables["threads"] = value
        for volume in self._facts.volumes:
            if volume.offer in ("data_dir", "wal_dir"):
                variables[volume.offer] = volume.path
        ignores_threads = engine.is_load(command.flags) and engine.threads_flag
        return Rerun(variables, "" if self._name == "localhost" else self._name, ignores_threads or "")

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
