"""A scenario's steps under the runner's own code and real programs, judged as a run's are. Ansible takes no part."""

import threading

from rockslab.host.disks import filesystems
from rockslab.host.runner import worker
from rockslab.host.runner.schedule import Schedule
from rockslab.plan.model import Plan
from rockslab.results.attempts import judge_series
from tests.planning import host, planned


def judged_steps(folder, db_bench, steps, release, shared="", **variables):
    """By the step's name. `steps` maps it to the step's YAML, without the braces."""
    lines = "".join(f"  {name}: {{{body}}}\n" for name, body in steps.items())
    (folder / "s.yml").write_text(f"flags: {{{shared}}}\nsteps:\n{lines}")
    (by_name,) = judged_series(folder, db_bench, folder / "s.yml", size="published", rocksdb=release, **variables)
    return by_name


def judged_series(folder, program, scenarios, **variables):
    """The judged steps of each series."""
    return [judged(series, folder, program) for series in planned_here(folder, scenarios, **variables)]


def planned_here(folder, scenarios, **variables):
    """For a host that makes no cgroup and mounts nothing, so that the steps need no root."""
    mount = filesystems.mount_of(str(folder))
    volume = host().volumes[0].but(path=str(folder), mount_point=mount["mount_point"], fstype=mount["fstype"])
    shm = host().volumes[1].but(path=str(folder), mount_point=mount["mount_point"], fstype=mount["fstype"])
    facts = host(cpus=2, can_mount=False).but(volumes=(volume, shm), can_limit_memory=False)
    return planned(scenarios, [facts], baseline=False, share_loads=False, **variables)


def judged(series, folder, program):
    """Runs the series, and gives its steps by name."""

    def with_program(command):
        return command.but(argv=(str(program), *command.argv[1:]))

    def with_all(command):
        inspections = {name: with_program(inspection) for name, inspection in command.inspections.items()}
        return with_program(command).but(inspections=inspections)

    steps = {}
    for key, command in series.steps.items():
        instances = {name: with_all(instance) for name, instance in command.instances.items()}
        steps[key] = with_all(command).but(instances=instances)
    series = series.but(steps=steps, places={role: place.but(space_bytes=0) for role, place in series.places.items()})
    (folder / "raw").mkdir(exist_ok=True)
    job = Plan(series=(series,)).for_runner([series.name], hang_limit_seconds=60)
    stop = threading.Event()
    worker._Group(job["series"], Schedule({"attempt": 1}, str(folder), stop), str(folder), stop).run()
    folders = {(path.name, 1): path for path in (folder / "raw").iterdir()}
    return {series.steps[key].step: step for key, step in judge_series(series, folders).items()}
