"""Once for all hosts, before any is reached: read the variables and scenarios, and pin RocksDB."""

import os
from pathlib import Path

from rockslab.actions import session
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import given_to_run, read_settings, refuse_misspelt, warn_of_misspelt
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.plan import environment, stored
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request, settings_by_host
from rockslab.request.settings import Settings
from rockslab.results import audit, provenance
from rockslab.results.folders import results_root
from rockslab.results.store import Run, find_run


def run(task: Task) -> Result:
    """The first host begins the run. The others join it, also from a later batch of `serial`."""
    with session.locked():
        joined, begun = session.runs_of(task.host), session.load("begun", "all") or []
        mine = [task.play._uuid, task.host, given_to_run(task)]
        number = next((n for n, members in enumerate(begun, 1) if mine in members and n not in joined), len(begun) + 1)
        session.select(number)
        if number > len(begun):
            hosts = [task.of_host(name) for name in task.variable("ansible_play_hosts_all")]
            session.save("begun", "all", [*begun, [[task.play._uuid, of.host, given_to_run(of)] for of in hosts]])
            try:
                refuse_misspelt(task)
                warn_of_misspelt(task)
                _begin(task, {of.host: read_settings(of) for of in hosts})
            except (LabError, OSError) as error:
                session.save("run", "refusal", str(error))
        if refusal := session.load("run", "refusal"):
            return {"failed": True, "msg": refusal, "refusal": "of all hosts"}
        session.save("joined", task.host, [*joined, number])
        session.save("given", task.host, mine)
    in_step = task.play.strategy.rpartition(".")[2] not in ("free", "host_pinned")
    return {"ansible_facts": {"rockslab_in_step": in_step}}


def _begin(task: Task, each: dict[str, Settings]) -> None:
    settings = next(iter(each.values()))
    root = results_root(settings.results_dir)
    nearest_folder = next(path for path in (root, *root.parents) if path.exists())
    if not nearest_folder.is_dir() or not os.access(nearest_folder, os.W_OK):
        raise LabError(f"The results cannot be written to {root}. Set results_dir to a folder that can be.")
    if settings.resume:
        folder = find_run(settings.resume, root)
        path, begun = folder.path, folder.run()
        provenance.refuse_foreign(folder, settings)
    else:
        path, begun = _new(each, root)
    environment.hidden_values(begun.request, begun.works)  # It refuses a stored run whose secrets cannot be read again.
    for name, value in {"run": begun.plain(), "folder": str(path), "resumed": bool(settings.resume)}.items():
        session.save("run", name, value)
    session.save("run", "detached", settings.detach)


def _new(each: dict[str, Settings], root: Path) -> tuple[Path, Run]:
    """`each` has the settings of every host."""
    settings, by_host = next(iter(each.values())), settings_by_host(each)
    works: list[Work] = []
    if settings.rerun:
        original = find_run(settings.rerun, root)
        if faults := audit.of_files(original).faults:
            raise LabError(
                f"{original.path} is damaged: {faults[0]}. `rockslab verify` lists all; ask for a fresh copy."
            )
        earlier = original.run()
        for host, own in each.items():
            stored.refuse_changes(earlier.request.for_host(host).settings, own)
        given = stored.choices_in(settings).but(rerun=str(original.path))
        request, works = stored.again(earlier.request, earlier.works, given, provenance.is_own(original))
    else:
        request = make_request(settings, by_host)
    for group in request.by_host or [None]:
        offline_plan(request, works, host=group.hosts[0] if group else "")
    begun = Run.begin(request, list(each))
    return root / begun.id, begun.but(works=tuple(works))
