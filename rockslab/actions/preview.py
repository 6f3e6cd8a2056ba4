"""Refuse a host that cannot take the work, before anything changes, and print the plan."""

from rockslab.actions import baseline, packages, session, size
from rockslab.actions.build import HOLDER
from rockslab.actions.task import Result, Task
from rockslab.errors import LabError
from rockslab.host import lock
from rockslab.plan.planner import make_plan, refuse_shortages
from rockslab.report.plan_summary import show_plan


def run(task: Task) -> Result:
    probed = {"is_probed": True}
    if session.is_resumed():
        return probed
    baseline.leave_out_if_too_large(task)
    begun, facts = session.run(), session.facts(task.host)
    holder = session.load("holder", task.host)
    # A build that an earlier playbook left running is joined, if it is the one needed.
    if holder and not holder.startswith(HOLDER) and not task.check_mode:
        raise LabError(lock.in_use(holder))
    refuse_shortages(begun.works, facts)
    packages.look_ahead(task)
    plan = make_plan(begun.id, begun.request, begun.works, facts, builds={})
    paces = size.slowest_paces([facts]) if task.check_mode or begun.request.settings.budget else {}
    task.say(show_plan(plan, task.check_mode, paces, with_commands=task.variable("ansible_verbosity", 0) > 0))
    return probed
