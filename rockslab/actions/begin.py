"""Once for all hosts, before any is reached: read the variables and scenarios, and pin RocksDB."""

import os
from pathlib import Path

from rockslab.actions.draft import Draft, DraftFolder, RunHosts, alone_with_drafts, draft_folders, next_draft_folder
from rockslab.actions.ledger import Ledger
from rockslab.actions.registered import Begun
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import (
    asked_for,
    given_to_run,
    own_names,
    read_settings,
    refuse_misspelt,
    warn_of_misspelt,
)
from rockslab.errors import LabError
from rockslab.findings.playbooks import PlayWarning
from rockslab.plan import stored
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request, settings_by_host
from rockslab.request.settings import Settings
from rockslab.results import audit, provenance
from rockslab.results.folders import results_root
from rockslab.results.store import Run, find_run, is_own


def begin(task: Task) -> Result:
    """The first host begins the run. The others join it, also from a later batch of `serial`."""
    with alone_with_drafts():
        folder = _waiting_for(task) or _begin_for_all_hosts(task)
        members = folder.members()
        if members.refusal:
            return {"failed": True, "msg": members.refusal, "refusal": "of all hosts"}
        folder.save(members.but(joined=(*members.joined, task.host)))
    draft = folder.draft()
    return Begun(
        draft=folder.path,
        scenarios=tuple(draft.run.request.scenarios),
        is_resumed=draft.is_resumed,
        is_detached=draft.is_detached,
        hosts_move_together=task.hosts_move_together(),
    ).result()


def refuse_late_settings(task: Task, run: Begun) -> None:
    """A variable that `begin` did not see would be ignored."""
    members = DraftFolder(run.draft).members()
    unseen = task.role_variables()
    if task.play_id != members.play_id:
        unseen |= task.play_variables()
    unseen_settings = own_names(task, unseen).values()
    for name, value in given_to_run(task).items():
        if name in unseen_settings and value != members.given[task.host].get(name):
            raise LabError(
                f"`{name}` was set after the role `probe` read it. Set it for the whole play, or on `probe`."
            )


def _waiting_for(task: Task) -> DraftFolder | None:
    """The run that another host has begun for this one, with the variables that this one has now."""
    given = given_to_run(task)
    for folder in draft_folders():
        members = folder.members()
        if (members.play_id, members.given.get(task.host)) == (task.play_id, given) and task.host not in members.joined:
            return folder
    return None


def _begin_for_all_hosts(task: Task) -> DraftFolder:
    hosts = [task.of_host(name) for name in task.variable("ansible_play_hosts_all")]
    members = RunHosts(play_id=task.play_id, given={host.host: given_to_run(host) for host in hosts})
    folder = next_draft_folder()
    folder.save(members)
    if not Ledger.of_this_playbook().path.exists():
        task.warn(PlayWarning.NO_CALLBACK())
    try:
        refuse_misspelt(task)
        warn_of_misspelt(task)
        folder.save(_draft(task, {host.host: read_settings(host) for host in hosts}))
    except (LabError, OSError) as error:
        folder.save(members.but(refusal=str(error)))
    return folder


def _draft(task: Task, each: dict[str, Settings]) -> Draft:
    """`each` has the settings of every host."""
    settings = next(iter(each.values()))
    root = results_root(settings.results_dir)
    nearest_folder = next(path for path in (root, *root.parents) if path.exists())
    if not nearest_folder.is_dir() or not os.access(nearest_folder, os.W_OK):
        raise LabError(f"The results cannot be written to {root}. Set results_dir to a folder that can be.")
    if settings.resume:
        folder = find_run(settings.resume, root)
        path, run = folder.path, folder.run()
        provenance.refuse_foreign(folder, settings)
    else:
        run = _repeated(each, root) if settings.rerun else _new(task, each)
        for group in run.request.by_host or [None]:
            offline_plan(run.request, list(run.works), host=group.hosts[0] if group else "")
        path = root / run.id
    stored.hidden_values(run.request, run.works)  # It refuses a stored run whose secrets cannot be read again.
    return Draft(run=run, path=str(path), is_resumed=bool(settings.resume), is_detached=settings.detach)


def _new(task: Task, each: dict[str, Settings]) -> Run:
    request = make_request(next(iter(each.values())), settings_by_host(each), asked_for(task))
    return Run.begin(request, list(each))


def _repeated(each: dict[str, Settings], root: Path) -> Run:
    settings = next(iter(each.values()))
    settings_by_host(each)  # It refuses a variable that may not differ between hosts.
    original = find_run(settings.rerun, root)
    if faults := audit.of_files(original).faults:
        raise LabError(f"{original.path} is damaged: {faults[0]}. `rockslab verify` lists all; ask for a fresh copy.")
    earlier = original.run()
    for host, host_settings in each.items():
        stored.refuse_changes(earlier.request.for_host(host).settings, host_settings)
    given = stored.choices_in(settings).but(rerun=str(original.path))
    request, works = stored.again(earlier.request, earlier.works, given, is_own(original))
    return Run.begin(request, list(each)).but(works=tuple(works))
