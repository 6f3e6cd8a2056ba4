"""Choose the size of the work for all hosts, and refuse a host that cannot take it, before anything changes."""

import time
from datetime import datetime

from rockslab.actions.build import HOLDER
from rockslab.actions.draft import Draft, DraftFolder, alone_with_drafts
from rockslab.actions.packages import Shortfall, refuse_what_cannot_be_installed
from rockslab.actions.registered import Begun, Surveyed
from rockslab.actions.survey import needs_of, without_large_baseline
from rockslab.actions.task import Result, Task
from rockslab.errors import LabError
from rockslab.host import lock
from rockslab.plan.budget import sized
from rockslab.plan.facts import Facts
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.plan.rules import seconds_around
from rockslab.plan.sizing import refuse_drives, shortages
from rockslab.report.plan_summary import show_plan
from rockslab.results.paces import paces_of


def size_work(task: Task, run: Begun, surveys: list[Surveyed]) -> Result:
    # With `strategy: free`, another host may be at another run of the playbook.
    hosts = [survey.facts for survey in surveys if survey.draft == run.draft]
    refuse_drives(hosts)
    folder = DraftFolder(run.draft)
    with alone_with_drafts():
        # With `serial` or `strategy: free`, the sizes are final as soon as one host has started.
        if not run.is_resumed and not folder.members().started:
            folder.save(_sized(task, folder.draft(), hosts))
    return {}


def _sized(task: Task, draft: Draft, hosts: list[Facts]) -> Draft:
    run, names = draft.run, tuple(facts.name for facts in hosts)
    # The survey is repeated after the build. The printed plan stays, as long as the hosts have room for it.
    is_repeated = draft.sized_for == names
    if is_repeated and not any(shortages(work, facts) for work in run.works for facts in hosts):
        return draft
    if draft.sized_for is None:  # Later, the time since the start would include the build.
        survey_seconds = time.time() - datetime.fromisoformat(run.started).timestamp()
        draft = draft.but(seconds_around=seconds_around(survey_seconds))
    paces = _slowest_paces(draft, hosts) if run.request.settings.budget else {}
    request, works = sized(run.request, hosts, paces, draft.seconds_around, run.works)
    if is_repeated and tuple(works) != run.works:
        task.say("there is less room than before the build, so the work was sized again")
    return draft.but(run=run.but(request=request, works=tuple(works)), sized_for=names)


def check_fit(task: Task, run: Begun, survey: Surveyed, missing: list[Shortfall]) -> Result:
    draft = DraftFolder(run.draft).draft()
    facts = survey.facts
    if not run.is_resumed:
        facts = without_large_baseline(task, draft.run, facts)
        # A build that an earlier playbook left running is joined, if it is the one needed.
        if survey.held_by and not survey.held_by.startswith(HOLDER) and not task.check_mode:
            raise LabError(lock.in_use(survey.held_by))
        refuse_shortages(draft.run.works, facts)
        refuse_what_cannot_be_installed(task, missing)
        _show_plan(task, draft, facts)
    needs = needs_of(draft.run.request.for_host(task.host), facts, survey.compiler)
    lacked = {name for shortfall in missing for name in shortfall.names}
    return survey.but(facts=facts, needs=needs.among(lacked), is_checked=True).result()


def _show_plan(task: Task, draft: Draft, facts: Facts) -> None:
    run = draft.run
    plan = make_plan(run.id, run.request, run.works, facts, builds={})
    paces = _slowest_paces(draft, [facts]) if task.check_mode or run.request.settings.budget else {}
    task.say(show_plan(plan, task.check_mode, paces, with_commands=task.variable("ansible_verbosity", 0) > 0))


def _slowest_paces(draft: Draft, hosts: list[Facts]) -> dict[str, float]:
    """A scenario has a pace only if every host has run it before."""
    scenarios, root = draft.run.request.scenarios, draft.folder.path.parent
    each = [paces_of(facts, scenarios, root) for facts in hosts]
    return {name: max(paces[name] for paces in each) for name in scenarios if all(name in paces for paces in each)}
