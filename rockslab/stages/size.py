"""Once for all hosts: choose the size of the work, from the smallest of them."""

import time
from datetime import datetime

from rockslab.plan.budget import sized
from rockslab.plan.facts import Facts
from rockslab.plan.rules import seconds_around
from rockslab.plan.sizing import size_request
from rockslab.results.paces import paces_of
from rockslab.stages import session
from rockslab.stages.task import Result, Task


def run(task: Task) -> Result:
    with session.locked():
        begun = session.run()
        if session.is_resumed():
            return {}
        hosts = [session.facts(host) for host in task.variable("ansible_play_hosts") if session.load("facts", host)]
        # With `serial` or `strategy: free`, the sizes are final as soon as one host has started.
        if session.load("run", "claimed"):
            size_request(begun.request, hosts, begun.works)  # It also refuses drives, so no batch may skip it.
            return {}
        around = seconds_around(time.time() - datetime.fromisoformat(begun.started).timestamp())
        paces = slowest_paces(hosts) if begun.request.settings.budget else {}
        request, works = sized(begun.request, hosts, paces, around, begun.works)
        session.save("run", "seconds_around", around)
        session.save("run", "run", begun.but(request=request, works=tuple(works)).plain())
    return {}


def slowest_paces(hosts: list[Facts]) -> dict[str, float]:
    """A scenario has a pace only if every host has run it before."""
    scenarios, root = session.run().request.scenarios, session.run_folder().path.parent
    each = [paces_of(facts, scenarios, root) for facts in hosts]
    return {name: max(paces[name] for paces in each) for name in scenarios if all(name in paces for paces in each)}
