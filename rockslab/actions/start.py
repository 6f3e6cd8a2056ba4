"""Make the host's plan, store it, and leave the runner working on it."""

import shlex

from rockslab.actions import collect, job, session
from rockslab.actions.task import Result, Task
from rockslab.actions.variables import refuse_late_settings
from rockslab.analysis.profiles.recorded import series_left
from rockslab.build.recipe import Build
from rockslab.errors import LabError
from rockslab.plan import environment
from rockslab.plan.model import Plan, Series
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.plan.targets import on_drives_as_now
from rockslab.redaction import redacted
from rockslab.results import decisions, provenance
from rockslab.results.derive import derive_host
from rockslab.results.store import HostRecord, Status


def run(task: Task) -> Result:
    if session.load("started", task.host):
        raise LabError("This host has had its run. For another run, the roles `probe` and `build` must come first.")
    session.require("builds", task.host, "build")
    refuse_late_settings(task)
    session.claim_folder()
    detached, result = session.load("run", "detached"), collect.result_of(session.run_folder())
    session.save("started", task.host, "detached" if detached else "attended")
    facts = {"rockslab_result": result, "rockslab_detached": detached}
    return _start(task) | {"ansible_facts": facts, "is_probed": False}


def _start(task: Task) -> Result:
    begun, folder = session.run(), session.run_folder()
    host, remote = folder.host(task.host), job.folder(task, begun.id)
    job.claim(task, begun.id)
    if task.host not in begun.hosts:
        raise LabError("This host is no part of that run. Leave it out with --limit, or start a new run.")
    if session.is_resumed():
        session.touch(folder)
        if collect.fetch(task, begun.id, folder=folder)["state"] == "running":
            return {}
    stored = host.record()
    record = _still_true(task, stored) if stored else _new_record(task)
    so_far = derive_host(host) if stored else None
    left = so_far and (*so_far.steps_left, *so_far.steps_to_redo)
    series = [series for series in record.plan.series if left is None or set(series.steps) & set(left)]
    series += series_left(host, record.plan)
    series = decisions.still_wanted(host, series)
    if not series:
        return {}
    login = session.login(task.host)
    attempt = 1 + max((attempt for _, attempt in host.raw_folders()), default=0)
    order = job.header(task, f"run {begun.id}", attempt) | {"is_detached": session.load("run", "detached")}
    order |= _runnable(task, record.plan).for_runner({planned.name for planned in series}, login.settings.hang_limit)
    order |= decisions.rules_for_runner(record.plan, host, series, session.load("run", "seconds_around") or 0)
    if not session.is_resumed():
        folder.save_run(begun)
        provenance.mark_as_own(folder)
    host.save_record(record)
    session.touch(folder)
    task.call_as_login("runner.jobs.prepare", folder=remote, scratch_dirs=[login.scratch_dir])
    about = redacted({"run": begun.plain(), "host": task.host, "record": record.plain()})
    task.call(
        "runner.jobs.start", folder=remote, job=order | {"run_uuid": begun.uuid}, documents={collect.ABOUT: about}
    )
    host.save_status(Status(state="running"))
    return {"changed": True}


def _runnable(task: Task, plan: Plan) -> Plan:
    """With what a stored plan lacks: its secrets, and its raw drives as they are today."""
    begun, facts = session.run(), session.facts(task.host)
    hidden = environment.hidden_values(begun.request, begun.works)

    def runnable(series: Series) -> Series:
        series = environment.with_hidden_values(on_drives_as_now(series, facts), hidden)
        return series.but(steps={name: step.but(prefix=facts.command_prefix) for name, step in series.steps.items()})

    return plan.but(series=tuple(map(runnable, plan.series)), profiled=tuple(map(runnable, plan.profiled)))


def _new_record(task: Task) -> HostRecord:
    begun, facts = session.run(), session.facts(task.host)
    builds = {title: Build.model_validate(build) for title, build in session.load("builds", task.host).items()}
    refuse_shortages(begun.works, facts)
    return HostRecord(facts=facts, builds=builds, plan=make_plan(begun.id, begun.request, begun.works, facts, builds))


def _still_true(task: Task, record: HostRecord) -> HostRecord:
    """The stored plan goes on only on the machine, and with the programs, that it began with."""
    facts = session.facts(task.host)
    if (record.facts.hostname, record.facts.cpu_model) != (facts.hostname, facts.cpu_model):
        raise LabError(f"That run began on another machine, {record.facts.hostname}. Start a new run on this one.")
    if redacted(record.facts.command_prefix, "prefix") != redacted(facts.command_prefix, "prefix"):
        began_with = shlex.join(record.facts.command_prefix) or "none"
        raise LabError(f"That run began with another command_prefix: {began_with}. Set that one, or start a new run.")
    if (earlier := record.facts.system.get("environment")) != redacted(facts.system.get("environment")):
        raise LabError(f"That run began with another `environment`: {earlier or 'none'}. Set it, or start a new run.")
    provenance.refuse_foreign_storage(session.run_folder(), record, facts)
    for title, build in session.load("builds", task.host).items():
        if (build["prefix"], build["hashes"]) != (record.builds[title].prefix, record.builds[title].hashes):
            raise LabError(
                f"{title} has changed since that run began, so the two halves would not agree. Start a new run."
            )
    return record
