"""Once for all hosts: choose the size of the work, from the smallest of them."""

import time
from collections.abc import Sequence
from datetime import datetime

from rockslab.actions import session
from rockslab.actions.task import Result, Task
from rockslab.engines.engine import Work
from rockslab.plan.budget import sized
from rockslab.plan.facts import Facts
from rockslab.plan.rules import seconds_around
from rockslab.plan.sizing import refuse_drives, shortages
from rockslab.results.paces import paces_of


def run(task: Task) -> Result:
    with session.locked():
        begun = session.run()
        hosts = [session.facts(host) for host in task.variable("ansible_play_hosts") if session.load("facts", host)]
        refuse_drives(hosts)
        # With `serial` or `strategy: free`, the sizes are final as soon as one host has started.
        if session.is_resumed() or session.load("run", "claimed"):
            return {}
        names = [facts.name for facts in hosts]
        earlier = session.load("run", "sized_for")
        # The survey is repeated after the build. The printed plan stays, as long as the hosts have room for it.
        if earlier == names and not any(_lacks_room(begun.works, facts) for facts in hosts):
            return {}
        if earlier is None:  # Later, the time since the start would include the build.
            survey_seconds = time.time() - datetime.fromisoformat(begun.started).timestamp()
            session.save("run", "seconds_around", seconds_around(survey_seconds))
        paces = slowest_paces(hosts) if begun.request.settings.budget else {}
        request, works = sized(begun.request, hosts, paces, session.load("run", "seconds_around"), begun.works)
        if earlier == names and tuple(works) != begun.works:
            task.say("there is less room than before the build, so the work was sized again")
        session.save("run", "sized_for", names)
        session.save("run", "run", begun.but(request=request, works=tuple(works)).plain())
    return {}


def _lacks_room(works: Sequence[Work], facts: Facts) -> bool:
    return any(shortages(work, facts) for work in works)


def slowest_paces(hosts: list[Facts]) -> dict[str, float]:
    """A scenario has a pace only if every host has run it before."""
    scenarios, root = session.run().request.scenarios, session.run_folder().path.parent
    each = [paces_of(facts, scenarios, root) for facts in hosts]
    return {name: max(paces[name] for paces in each) for name in scenarios if all(name in paces for paces in each)}
