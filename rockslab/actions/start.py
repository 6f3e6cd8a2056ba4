"""Make the host's plan, store it, and leave the runner working on it."""

import shlex

from rockslab.actions import collect, job
from rockslab.actions.begin import refuse_late_settings
from rockslab.actions.draft import Draft, DraftFolder, alone_with_drafts
from rockslab.actions.ledger import Ledger
from rockslab.actions.registered import Begun, Built, Login, Started, Surveyed
from rockslab.actions.survey import host_settings
from rockslab.actions.task import Result, Task
from rockslab.analysis.profiles.recorded import series_left
from rockslab.build.recipe import Build
from rockslab.errors import LabError
from rockslab.plan import stored
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan, Series
from rockslab.plan.on_host import on_drives_as_now
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.redaction import redacted
from rockslab.results import decisions, provenance
from rockslab.results.derive import derive_host
from rockslab.results.store import HostFolder, HostRecord, Run, RunFolder, Status, mark_as_own


def start(task: Task, run: Begun, login: Login, survey: Surveyed, built: Built) -> Result:
    if task.check_mode:
        return Started(is_awaited=False).result()
    shared = DraftFolder(run.draft)
    if task.host in shared.members().started:
        raise LabError("This host has had its run. For another run, the roles `probe` and `build` must come first.")
    if built.draft != run.draft:
        raise built.must_come_first()
    refuse_late_settings(task, run)
    draft, ledger = _claim_folder(shared, task.host), Ledger.of_this_playbook()
    name, folder = draft.run.id, draft.folder
    ledger.note_folder(name, folder)
    ledger.note_job(task.host, name, login.jobs_dir)
    if task.host not in draft.run.hosts:
        raise LabError("This host is no part of that run. Leave it out with --limit, or start a new run.")
    started = Started(is_awaited=not run.is_detached, name=name, folder=str(folder.path))
    result = started.result() | {"ansible_facts": {"rockslab_result": collect.result_of(folder)}}
    if run.is_resumed:
        ledger.ask_for_report(folder)
        if collect.fetch(task, login.jobs_dir, name, folder)["state"] == "running":
            return result
    facts = survey.facts.but(command_prefix=host_settings(run, task.host).command_prefix)
    return result | {"changed": _start_what_is_left(task, login, draft, facts, built.builds)}


def _claim_folder(shared: DraftFolder, host: str) -> Draft:
    """The first host that starts makes the run's folder, and that settles the run's name."""
    with alone_with_drafts():
        draft, members = shared.draft(), shared.members()
        if not (draft.is_resumed or members.started):
            root = draft.folder.path.parent
            run = draft.run.with_folder(root)
            draft = draft.but(run=run, path=str(root / run.id))
            shared.save(draft)
        shared.save(members.but(started=(*members.started, host)))
    return draft


def _start_what_is_left(task: Task, login: Login, draft: Draft, facts: Facts, builds: dict[str, Build]) -> bool:
    """Whether any step was left."""
    run, folder = draft.run, draft.folder
    host = folder.host(task.host)
    if record := host.record():
        _require_the_same_host(folder, record, facts, builds)
    else:
        refuse_shortages(run.works, facts)
        record = HostRecord(facts=facts, builds=builds, plan=make_plan(run.id, run.request, run.works, facts, builds))
    series = _series_left(host, record.plan)
    if not series:
        return False
    attempt = 1 + max((attempt for _, attempt in host.raw_folders()), default=0)
    order = job.header(task, login, f"run {run.id}", attempt) | {"is_detached": draft.is_detached, "run_uuid": run.uuid}
    order |= _runnable(record.plan, run, facts).for_runner({planned.name for planned in series}, login.hang_limit)
    order |= decisions.rules_for_runner(record.plan, host, series, draft.seconds_around)
    if not draft.is_resumed:
        folder.save_run(run)
        mark_as_own(folder)
    host.save_record(record)
    Ledger.of_this_playbook().ask_for_report(folder)
    remote = f"{login.jobs_dir}/{run.id}"
    task.call_as_login("runner.jobs.prepare", folder=remote, scratch_dirs=[login.scratch_dir])
    about = redacted({"run": run.plain(), "host": task.host, "record": record.plain()})
    task.call("runner.jobs.start", folder=remote, job=order, documents={collect.ABOUT: about})
    host.save_status(Status(state="running"))
    return True


def _series_left(host: HostFolder, plan: Plan) -> list[Series]:
    left = list(plan.series)
    if host.record():
        so_far = derive_host(host)
        steps = {*so_far.steps_left, *so_far.steps_to_redo}
        left = [series for series in left if steps.intersection(series.steps)]
    return decisions.still_wanted(host, [*left, *series_left(host, plan)])


def _runnable(plan: Plan, run: Run, facts: Facts) -> Plan:
    """With what a stored plan lacks: its secrets, and its raw drives as they are today."""
    hidden = stored.hidden_values(run.request, run.works)

    def runnable(series: Series) -> Series:
        series = stored.with_hidden_values(on_drives_as_now(series, facts), hidden)
        return series.but(steps={name: step.but(prefix=facts.command_prefix) for name, step in series.steps.items()})

    return plan.but(series=tuple(map(runnable, plan.series)), profiled=tuple(map(runnable, plan.profiled)))


def _require_the_same_host(folder: RunFolder, record: HostRecord, facts: Facts, builds: dict[str, Build]) -> None:
    """The stored plan goes on only on the machine, and with the programs, that it began with."""
    if (record.facts.hostname, record.facts.cpu_model) != (facts.hostname, facts.cpu_model):
        raise LabError(f"That run began on another machine, {record.facts.hostname}. Start a new run on this one.")
    if redacted(record.facts.command_prefix, "prefix") != redacted(facts.command_prefix, "prefix"):
        began_with = shlex.join(record.facts.command_prefix) or "none"
        raise LabError(f"That run began with another command_prefix: {began_with}. Set that one, or start a new run.")
    if (earlier := record.facts.system.get("environment")) != redacted(facts.system.get("environment")):
        raise LabError(f"That run began with another `environment`: {earlier or 'none'}. Set it, or start a new run.")
    provenance.refuse_foreign_storage(folder, record, facts)
    for title, build in builds.items():
        if (build.prefix, build.hashes) != (record.builds[title].prefix, record.builds[title].hashes):
            raise LabError(
                f"{title} has changed since that run began, so the two halves would not agree. Start a new run."
            )
