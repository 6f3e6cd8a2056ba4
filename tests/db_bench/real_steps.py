"""A scenario's steps under the runner's own code and a real db_bench, judged as a run's are."""

import threading

from rockslab.engines.raw import Inspection
from rockslab.host.disks import filesystems
from rockslab.host.runner import worker
from rockslab.host.runner.schedule import Schedule
from rockslab.plan.model import Plan
from rockslab.results.attempts import judge_series
from tests.planning import host, planned


def judged_steps(folder, db_bench, steps, release, shared=""):
    """By the step's name. `steps` maps it to the step's YAML, without the braces."""
    lines = "".join(f"  {name}: {{{body}}}\n" for name, body in steps.items())
    (folder / "s.yml").write_text(f"flags: {{{shared}}}\nsteps:\n{lines}")
    facts = host()
    facts = facts.but(volumes=(facts.volumes[0].but(path=str(folder)),))
    (series,) = planned(folder / "s.yml", [facts], size="published", rocksdb=release, baseline=False)
    mount = filesystems.mount_of(str(folder))
    place = series.places["data"].but(mount_point=mount["mount_point"], fstype=mount["fstype"], space_bytes=0)

    def with_program(command):
        looks = {
            name: Inspection(argv=(db_bench, *look.argv[1:]), keep=look.keep)
            for name, look in command.inspections.items()
        }
        return command.but(argv=(db_bench, *command.argv[1:]), inspections=looks)

    series = series.but(places={"data": place}, steps={key: with_program(step) for key, step in series.steps.items()})
    (folder / "raw").mkdir()
    job = Plan(series=(series,)).for_runner([series.name], hang_limit_seconds=60)
    stop = threading.Event()
    worker._Group(job["series"], Schedule({"attempt": 1}, str(folder), stop), str(folder), stop).run()
    folders = {(path.name, 1): path for path in (folder / "raw").iterdir()}
    return {series.steps[key].step: judged for key, judged in judge_series(series, folders).items()}
