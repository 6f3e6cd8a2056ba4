"""The results that tasks register and hand to later tasks. Ansible prints them with -v, so they hold no secret."""

from typing import Any, ClassVar

from rockslab import redaction
from rockslab.build.recipe import Build
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.plan.facts import Facts


class Registered(Model):
    role: ClassVar[str]
    """The role that registers it."""

    def result(self) -> dict[str, Any]:
        return self.plain()

    @classmethod
    def must_come_first(cls) -> LabError:
        return LabError(
            f"The role `{cls.role}` must come first, in the same playbook. The usual order is: probe, storage, build, "
            "bench, collect.\nTo continue a run, use -e resume=latest and not --start-at-task."
        )


class Begun(Registered):
    role = "probe"
    draft: str
    """The folder of the run's `Draft`. It also tells the runs of one playbook apart."""
    scenarios: tuple[str, ...]
    is_resumed: bool
    is_detached: bool
    hosts_move_together: bool


class Login(Registered):
    """The host's settings, with absolute folders, and what the login user may do."""

    role = "login"
    cache_dir: str
    state_dir: str
    data_dir: str
    wal_dir: str
    lock_name: str
    hang_limit: int
    reconnect_limit: int
    has_root: bool
    become: bool
    """Root takes `become`. It is false for the user root, and for a user who cannot get root."""
    way_to_root: str

    @property
    def jobs_dir(self) -> str:
        return f"{self.state_dir}/jobs"

    @property
    def scratch_dir(self) -> str:
        return f"{self.state_dir}/scratch"


Needs = dict[str, str]
"""Requirements by name, each with the optional extra that it is for, or with "" if the run itself needs it."""


class NeedsByRole(Model):
    build: Needs
    java: Needs

    def among(self, names: set[str]) -> "NeedsByRole":
        return NeedsByRole(
            build={name: extra for name, extra in self.build.items() if name in names},
            java={name: extra for name, extra in self.java.items() if name in names},
        )


class Surveyed(Registered):
    role = "probe"
    draft: str
    facts: Facts
    held_by: str | None
    """Who has the host's lock."""
    needs: NeedsByRole
    """What the run needs, less what the host is known to have."""
    compiler: str
    is_checked: bool = False
    """`check_fit` has passed the host, and the run has not started since."""

    def result(self) -> dict[str, Any]:
        return self.plain() | {"facts": redaction.redacted(self.facts.plain())}


class Built(Registered):
    role = "build"
    draft: str
    builds: dict[str, Build]

    def result(self) -> dict[str, Any]:
        plain = self.plain()
        return plain | {"builds": redaction.redacted(plain["builds"])}


class Started(Registered):
    role = "bench"
    is_awaited: bool
    """The playbook is to follow the run and collect it. It is false for a detached run, and for a collected one."""
    name: str = ""
    folder: str = ""
