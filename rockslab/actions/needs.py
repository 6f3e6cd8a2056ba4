"""What a run needs on a host, what of that the host lacks, and how to get it."""

from collections.abc import Collection

from rockslab.actions import baseline, login, session
from rockslab.actions.task import Task
from rockslab.build.packages import Distribution, Installation, PackageFamily, families
from rockslab.build.requirements import GIVEN_COMPILER, REQUIREMENTS
from rockslab.model import Model

_LOG_READERS = ("nvme-cli", "smartmontools")
_DRIVE_LOGS = "the drives' own logs"


class Lack(Model):
    text: str
    said: str
    """What the check printed."""
    only_for: str = ""
    """The optional extra that needs it. It is empty if the run itself does."""


class Lacking(Model):
    by_name: dict[str, Lack]
    compiler: str
    distribution: Distribution
    manager: PackageFamily | None
    """None on a host whose package manager the lab does not know."""

    def only_for(self, extra: str) -> list[str]:
        return [name for name, lack in self.by_name.items() if lack.only_for == extra]

    @property
    def required(self) -> list[str]:
        return self.only_for("")

    @property
    def extras(self) -> list[str]:
        return list(dict.fromkeys(lack.only_for for lack in self.by_name.values() if lack.only_for))

    def listed(self, names: Collection[str]) -> str:
        return ", ".join(self.by_name[name].text for name in names)

    def installation(self, names: Collection[str]) -> Installation | None:
        """None where the lab knows no package for some of them."""
        if self.manager and all(name in self.manager.packages for name in names):
            return self.manager.installation(self.distribution, names)
        return None


def _wanted(task: Task) -> dict[str, str]:
    """Each requirement, with the optional extra that it is only for."""
    of_baseline = [recipe for recipe, _ in baseline.recipes(task)]
    of_scenarios = [recipe for recipe, _ in session.run().request.for_host(task.host).but(baseline=None).recipes()]
    wanted = {name: baseline.TITLE for recipe in of_baseline for name in recipe.requires}
    wanted |= {name: "" for recipe in of_scenarios for name in recipe.requires}
    wanted |= {name: _DRIVE_LOGS if name in _LOG_READERS else "" for name in session.facts(task.host).tuning.packages}
    return wanted | ({"perf": ""} if session.run().request.settings.profile else {})


def lacking(task: Task) -> Lacking:
    """What the run needs and the host lacks."""
    wanted = _wanted(task)
    compiler = session.run().request.for_host(task.host).settings.compiler.partition(",")[0] or "g++"
    if compiler != "g++" and "g++" in wanted:
        wanted[GIVEN_COMPILER] = wanted.pop("g++")
    return look(task, wanted, compiler)


def look_again(task: Task, before: Lacking) -> Lacking:
    return look(task, {name: lack.only_for for name, lack in before.by_name.items()}, before.compiler)


def look(task: Task, wanted: dict[str, str], compiler: str = "g++") -> Lacking:
    """Looks at the host, and changes nothing."""
    facts = task.variable("ansible_facts")
    family = families().get(facts["os_family"])
    found = task.call_as_login(
        "probe.packages.look",
        checks={name: REQUIREMENTS[name].check for name in wanted},
        compiler=compiler,
        manager=family.install[0] if family else "",
    )
    by_name = {}
    for name, check in found["checks"].items():
        if fault := REQUIREMENTS[name].fault(**check):
            text = f"{fault} ({compiler})" if name == GIVEN_COMPILER else fault
            by_name[name] = Lack(text=text, said=check["output"], only_for=wanted[name])
    distribution = Distribution(
        name=facts["distribution"],
        major_version=str(facts.get("distribution_major_version", "")),
        repositories=found["repositories"],
    )
    manager = family if found["has_manager"] else None
    return Lacking(by_name=by_name, compiler=compiler, distribution=distribution, manager=manager)


def can_install(task: Task, found: Lacking, names: Collection[str]) -> bool:
    return login.has_root(task) and found.installation(names) is not None


def how_to_get(task: Task, found: Lacking, names: Collection[str]) -> str:
    """One sentence or more. A command comes last, so that it is easy to copy."""
    if not found.manager:
        return (
            f"The lab cannot install packages on this {found.distribution.name}, so install what is missing yourself."
        )
    sentences = ["Install that compiler, or name another with -e compiler=."] if GIVEN_COMPILER in names else []
    packaged = [name for name in names if name != GIVEN_COMPILER]
    if packaged and (installation := found.installation(packaged)):
        sentences += [*installation.advice, f"Run: {installation.as_typed(with_sudo=not login.is_root(task))}"]
    return " ".join(sentences)
