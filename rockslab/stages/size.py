"""Once for all hosts: choose the size of the work, from the smallest of them."""

from rockslab.plan.sizing import size_request
from rockslab.stages import session
from rockslab.stages.task import Result, Task


def run(task: Task) -> Result:
    hosts = [session.facts(host) for host in task.variable("ansible_play_hosts")]
    session.save("run", "works", [work.plain() for work in size_request(session.run().request, hosts)])
    return {}
