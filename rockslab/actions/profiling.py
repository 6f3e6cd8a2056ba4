"""Refuse `profile=cpu` before the start, on a host whose kernel does not let perf record."""

from rockslab.actions.registered import Login
from rockslab.actions.task import Task
from rockslab.errors import LabError

# Up to this level, any user may profile their own programs. Debian and Ubuntu add higher levels, which forbid that.
_HIGHEST_OPEN_LEVEL = 2


def refuse_without_permission(task: Task, login: Login) -> None:
    attempt = task.call("conditions.cpu_profile.try_recording")
    if attempt["complaint"]:
        raise LabError(refusal(attempt["complaint"], attempt["paranoid"], login.has_root))


def refusal(complaint: str, paranoid_level: str, has_root: bool) -> str:
    if not has_root and paranoid_level.isdigit() and int(paranoid_level) > _HIGHEST_OPEN_LEVEL:
        cause = f"kernel.perf_event_paranoid is {paranoid_level} and the lab has no root"
        remedy = f"give the lab root, or run: sudo sysctl kernel.perf_event_paranoid={_HIGHEST_OPEN_LEVEL}"
    else:
        said = " ".join(complaint.removeprefix("Error:").split())
        cause = f'perf says: "{said[:200]}"'
        remedy = "allow the perf_event_open system call. A container needs the PERFMON capability for that."
    return f"profile=cpu cannot record on this host: {cause}. No step was started.\nLeave out `profile`, or {remedy}"
