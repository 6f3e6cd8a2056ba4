"""Find the login user's folders on the host, and whether `become` gives root."""

from ansible.errors import AnsibleError

from rockslab.errors import LabError
from rockslab.stages import session
from rockslab.stages.task import Result, Task
from rockslab.stages.variables import read_host_settings


def run(task: Task) -> Result:
    settings = read_host_settings(task)
    found = task.call_as_login("probe.login", cache_dir=settings.cache_dir, state_dir=settings.state_dir)
    settings = settings.but(cache_dir=found["cache_dir"], state_dir=found["state_dir"])
    session.save("login", task.host, session.Login(settings=settings).plain())
    become = not found["root"] and _can_become_root(task)
    return {"ansible_facts": {"rockslab_become": become, "rockslab_root": become or found["root"]}}


def _can_become_root(task: Task) -> bool:
    try:
        return bool(task.call("probe.is_root"))
    except (LabError, AnsibleError):
        return False
