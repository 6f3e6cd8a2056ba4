"""Generated runs of made-up hosts, for tests and benchmarks of the comparison. No figure here was measured."""

import random
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rockslab.build.recipe import Build
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan, Series
from rockslab.plan.offline import offline_plan
from rockslab.plan.planner import make_plan
from rockslab.plan.request import Request, make_request
from rockslab.plan.sizing import size_request
from rockslab.report.publish import write_results
from rockslab.request.settings import Settings
from rockslab.results.model import HostResults, Measurement, Results
from rockslab.results.store import HostRecord, Run, RunFolder, Status

BASE_OPS_PER_SEC = 1_000_000
_OTHER_METRICS = (
    "mb_per_sec seconds hit_rate lookups_per_thread writes_stored writes_per_sec writes_asked_per_sec cpu_user_share "
    "cpu_kernel_share peak_resident_bytes database_bytes wal_bytes wal_device_reads wal_device_read_bytes "
    "wal_device_writes wal_device_written_bytes sampled_seconds"
)
_SYSTEM = {
    "governor": "performance",
    "transparent_hugepages": "madvise",
    "swappiness": 60,
    "frequency_driver": "acpi-cpufreq",
    "max_frequency_mhz": 3500,
    "turbo": True,
    "smt": True,
    "microcode": "0x1",
    "mitigations": "auto",
    "clocksource": "tsc",
    "bios": "1.0",
    "numa_nodes": 1,
    "numa_balancing": False,
}
_DRIVE = {
    "model": "Generated SSD",
    "firmware": "1.0",
    "size_bytes": 3_840_000_000_000,
    "sector_bytes": 4096,
    "scheduler": "none",
    "read_ahead_kib": 128,
    "write_cache": "write back",
    "pcie_speed": "16.0 GT/s",
    "pcie_width": 4,
}


class Machine(NamedTuple):
    name: str
    speed: float = 1.0
    facts: Mapping[str, Any] = {}
    system: Mapping[str, Any] = {}
    drive: Mapping[str, Any] = {}
    error: str = ""
    """Why it could not be reached."""


@cache
def _planned(settings: str) -> tuple[Request, Plan]:
    request = make_request(Settings.model_validate_json(settings))
    return request, offline_plan(request)


def generate(machines: Sequence[Machine], day: int = 1, noise: float = 0.01, **variables: Any) -> Results:
    """`variables` are those of a playbook. The plan is a real one, so the work is described as in a real run."""
    settings = Settings.read({"scenarios": "inmem-point-10k", "label": "generated"} | variables, "generate")
    request, plan = _planned(settings.model_dump_json())
    names = tuple(machine.name for machine in machines)
    run = Run(
        id=f"202001{day:02}T000000Z-generated", started=f"2020-01-{day:02}T00:00:00Z", hosts=names, request=request
    )
    chance = random.Random(day)
    return Results(run=run, hosts=tuple(_host(machine, request, plan, chance, noise) for machine in machines))


def generate_for(hosts: dict[str, Facts], noise: float = 0.01, **variables: Any) -> Results:
    """Each host gets a plan of its own, and is as fast as it has cores."""
    request = make_request(Settings.read({"scenarios": "inmem-point-10k"} | variables, "generate"))
    named = [facts.but(name=name) for name, facts in hosts.items()]
    works, chance = size_request(request, named), random.Random(1)
    run = Run(id="generated", started="2020-01-01T00:00:00Z", hosts=tuple(hosts), request=request, works=tuple(works))
    machines = [Machine(facts.name, facts.cores, {"cores": facts.cores}) for facts in named]
    plans = [make_plan("run", request, works, facts, builds={}) for facts in named]
    found = (_host(machine, request, plan, chance, noise) for machine, plan in zip(machines, plans, strict=True))
    return Results(run=run, hosts=tuple(found))


def store(results: Results, root: Path) -> Path:
    """Without raw files, of which there are none."""
    folder = RunFolder(root / results.run.id)
    folder.save_run(results.run)
    write_results(folder, results)
    return folder.path


def _host(machine: Machine, request: Request, plan: Plan, chance: random.Random, noise: float) -> HostResults:
    if machine.error:
        status = Status(state="unreachable", error=machine.error)
        return HostResults(name=machine.name, status=status, record=None, steps_left=(), measurements=())
    drive = _DRIVE | {"serial": f"serial-{machine.name}", "temperature_celsius": chance.randint(36, 44)}
    facts = Facts(
        hostname=machine.name,
        os="Generated Linux",
        kernel="6.1",
        architecture="x86_64",
        cpu_model="Generated CPU",
        cores=16,
        threads=32,
        memory_bytes=2**37,
        memory_available_bytes=2**37,
        volumes=(),
        system=_SYSTEM | dict(machine.system),
        drives={"nvme0n1": drive | dict(machine.drive)},
    ).but(**machine.facts)
    commits = {pin.label: pin.commit for pins in request.pins.values() for pin in pins}
    builds = {one.build: Build(title=one.build, commit=commits[one.rocksdb]) for one in plan.series}
    rates = [BASE_OPS_PER_SEC * machine.speed * chance.lognormvariate(0, noise) for _ in plan.series]
    return HostResults(
        name=machine.name,
        status=Status(state="finished"),
        record=HostRecord(facts=facts, builds=builds, plan=plan),
        steps_left=(),
        measurements=tuple(_measurement(machine.name, *pair) for pair in zip(plan.series, rates, strict=True)),
    )


def _measurement(host: str, series: Series, rate: float) -> Measurement:
    *_, command = series.steps.values()
    others = {name: round(rate / share, 1) for share, name in enumerate(_OTHER_METRICS.split(), start=2)}
    others["cpus_used"] = 1.0
    return Measurement.model_construct(
        host=host,
        scenario=series.scenario,
        step=command.step,
        engine=series.engine,
        rocksdb=series.rocksdb,
        build=series.build,
        repeat=series.repeat,
        point=command.point,
        threads=int(command.flags.get("threads", 1)),
        parameters=command.point,
        benchmark=command.flags["benchmarks"].partition(",")[0],
        valid=True,
        metrics={"ops_per_sec": round(rate, 1), "micros_per_op": round(1e6 / rate, 4)} | others,
        published=command.published,
        deviations=series.deviations,
        commands=tuple(step.argv for step in series.steps.values()),
    )
