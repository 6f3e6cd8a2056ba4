"""List the packages of a JDK and of Maven, where a scenario needs them and the host has none of its own."""

from rockslab.stages import session
from rockslab.stages.packages import to_install
from rockslab.stages.task import Result, Task

_PACKAGES = {
    "Debian": {"javac": "default-jdk-headless", "mvn": "maven"},
    "RedHat": {"javac": "java-21-openjdk-devel", "mvn": "maven"},
}


def run(task: Task) -> Result:
    needed = any("jmh" in scenario.engines() for scenario in session.run().request.scenarios.values())
    packages = _PACKAGES.get(task.variable("ansible_facts")["os_family"], {}) if needed else {}
    missing = [name for program, name in packages.items() if not task.call_as_login("programs.find", program=program)]
    return to_install(task, missing)
