"""Once for all hosts, before any is reached: read the variables and scenarios, and pin RocksDB."""

import os
import time

from rockslab.errors import LabError
from rockslab.plan.imagined import imagined_plan
from rockslab.plan.request import make_request
from rockslab.results.store import Run, find_run, results_root
from rockslab.stages import session
from rockslab.stages.task import Result, Task
from rockslab.stages.variables import read_settings, refuse_misspelt


def run(task: Task) -> Result:
    refuse_misspelt(task)
    settings = read_settings(task)
    root = results_root(settings.results_dir)
    nearest_folder = next(path for path in (root, *root.parents) if path.exists())
    if not nearest_folder.is_dir() or not os.access(nearest_folder, os.W_OK):
        raise LabError(f"The results cannot be written to {root}. Set results_dir to a folder that can be.")
    if settings.resume:
        path = find_run(settings.resume, root).path
        begun = find_run(settings.resume, root).run()
    else:
        request = make_request(settings)
        imagined_plan(request)
        while (path := root / (begun := Run.begin(request, task.variable("ansible_play_hosts_all"))).id).exists():
            time.sleep(0.2)
    for name, value in {"run": begun.plain(), "folder": str(path), "resumed": bool(settings.resume)}.items():
        session.save("run", name, value)
    return {"ansible_facts": {"rockslab_detach": settings.detach, "rockslab_resume": bool(settings.resume)}}
