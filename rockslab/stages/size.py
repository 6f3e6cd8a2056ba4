"""Once for all hosts: choose the size of the work, from the smallest of them."""

from rockslab.plan.sizing import size_request
from rockslab.stages import session
from rockslab.stages.task import Result, Task


def run(task: Task) -> Result:
    if session.is_resumed():
        return {}
    begun = session.run()
    hosts = [session.facts(host) for host in task.variable("ansible_play_hosts")]
    session.save("run", "run", begun.but(works=tuple(size_request(begun.request, hosts, begun.works))).plain())
    return {}
