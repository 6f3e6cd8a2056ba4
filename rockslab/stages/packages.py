"""List the packages that the run needs and the host lacks."""

from rockslab.errors import LabError
from rockslab.stages import session
from rockslab.stages.task import Result, Task


def run(task: Task) -> Result:
    family = task.variable("ansible_facts")["os_family"]
    recipes = [recipe for recipe, _ in session.run().request.recipes()]
    of_builds = {name for recipe in recipes for name in recipe.packages.get(family, ())}
    needed = sorted({*of_builds, *session.facts(task.host).tuning.packages})
    return to_install(task, task.call_as_login("builder.missing_packages", names=needed) if needed else [])


def to_install(task: Task, missing: list[str]) -> Result:
    facts = task.variable("ansible_facts")
    if missing and task.check_mode:
        task.say(f"would install {' '.join(missing)}")
    elif missing and not facts["rockslab_root"]:
        manager = "apt-get" if facts["os_family"] == "Debian" else "dnf"
        raise LabError(
            "Packages are missing, and the lab has no root here. Add -K to give the sudo password, or run:\n"
            f"sudo {manager} install {' '.join(missing)}"
        )
    return {"missing": [] if task.check_mode else missing}
