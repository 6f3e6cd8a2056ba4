"""Once for all hosts: choose the size of the work, from the smallest of them."""

from rockslab.plan.sizing import size_request
from rockslab.stages import session
from rockslab.stages.task import Result, Task


def run(task: Task) -> Result:
    with session.locked():
        begun = session.run()
        if session.is_resumed():
            return {}
        hosts = [session.facts(host) for host in task.variable("ansible_play_hosts") if session.load("facts", host)]
        works = size_request(begun.request, hosts, begun.works)  # It also refuses drives, so no batch may skip it.
        # With `serial` or `strategy: free`, the sizes are final as soon as one host has started.
        if not session.load("run", "claimed"):
            session.save("run", "run", begun.but(works=tuple(works)).plain())
    return {}
