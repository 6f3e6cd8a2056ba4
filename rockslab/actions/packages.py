"""What a host lacks, and the commands that install it. The role `packages` has the names, and runs the commands."""

import time
from typing import Any

from rockslab.actions.registered import Login, Needs
from rockslab.actions.task import Result, Task
from rockslab.build.packages import Distribution, Installation, PackageFamily
from rockslab.build.requirements import GIVEN_COMPILER, REQUIREMENTS
from rockslab.errors import LabError
from rockslab.model import Model

_PATIENCE_SECONDS = 900
_USUAL_ADVICE = "Check its repositories, and that PATH and JAVA_HOME lead to the right programs."


class Shortfall(Model):
    """What the host lacks for the run itself, or for one optional extra."""

    extra: str
    """Empty for the run itself."""
    names: tuple[str, ...]
    listed: str
    """The names as people read them."""
    said: str
    """The first line that the checks printed."""
    installation: Installation | None
    """None where the lab knows no package for some of the names."""
    can_install: bool
    remedy: str
    """What the user can do. A command comes last, so that it is easy to copy."""
    refusal: str
    """The whole message for a host on which the lab cannot install it."""


def find_packages(task: Task, login: Login, needs: Needs, compiler: str, family: PackageFamily | None = None) -> Result:
    missing = _look(task, login, needs, compiler, family)
    return {"missing": [shortfall.plain() for shortfall in missing]}


def plan_packages(task: Task, login: Login, needs: Needs, compiler: str, family: PackageFamily | None = None) -> Result:
    missing = _look(task, login, needs, compiler, family)
    refuse_what_cannot_be_installed(task, missing)
    commands, services = [], []
    # Each extra is installed on its own, since apt installs nothing if one package is unknown.
    for shortfall in missing:
        if not (family and shortfall.installation and shortfall.can_install):
            if task.check_mode:
                task.say(shortfall.refusal)
            continue
        task.say(f"{'would install' if task.check_mode else 'installing'} {' '.join(shortfall.installation.packages)}")
        for command in shortfall.installation.commands:
            commands.append({"extra": shortfall.extra, "argv": [*command, *family.unattended]})
        services += [family.services[name] for name in shortfall.names if name in family.services]
    return {
        "missing": [shortfall.plain() for shortfall in missing],
        "must_install": bool(missing) and not task.check_mode,
        "commands": commands,
        "environment": {"LC_ALL": "C"} | (family.env if family else {}),
        "services": services,
        "deadline": int(time.time()) + _PATIENCE_SECONDS,
    }


def confirm_packages(
    task: Task,
    login: Login,
    missing: list[Shortfall],
    outcomes: list[dict[str, Any]],
    compiler: str,
    family: PackageFamily | None = None,
) -> Result:
    before = {shortfall.extra: shortfall for shortfall in missing}
    # Only an installation's last command must succeed.
    last_outcomes = {outcome["item"]["extra"]: outcome for outcome in outcomes}
    needs = {name: shortfall.extra for shortfall in missing for name in shortfall.names}
    reasons = {}
    for left in _look(task, login, needs, compiler, family):
        installation, outcome = before[left.extra].installation, last_outcomes.get(left.extra)
        reasons[left.extra] = _why_left(left, installation, outcome) if installation and outcome else left.refusal
    if "" in reasons:
        raise LabError(reasons[""])
    return {"left_out": reasons}


def refuse_what_cannot_be_installed(task: Task, missing: list[Shortfall]) -> None:
    for shortfall in missing:
        if not (shortfall.extra or shortfall.can_install or task.check_mode):
            raise LabError(shortfall.refusal)


def _why_left(left: Shortfall, installation: Installation, outcome: dict[str, Any]) -> str:
    if outcome.get("rc") != 0:
        output = [*outcome.get("stdout_lines", []), *outcome.get("stderr_lines", [])] or [outcome.get("msg", "")]
        failure = f"The host lacks {left.listed}, and {outcome['item']['argv'][0]} failed:"
        return "\n".join([failure, *output[-5:], left.remedy])
    sentences = [f"The host still lacks {left.listed} after the installation of {' '.join(installation.packages)}."]
    sentences += installation.advice or [_USUAL_ADVICE]
    if left.said:
        sentences.append(f"The check said: {left.said}")
    return " ".join(sentences)


def _look(task: Task, login: Login, needs: Needs, compiler: str, family: PackageFamily | None) -> list[Shortfall]:
    """The shortfalls, that of the run itself first. It changes nothing."""
    seen = task.call_as_login(
        "probe.packages.look",
        checks={name: REQUIREMENTS[name].check for name in needs},
        compiler=compiler,
        manager=family.install[0] if family else "",
    )
    faults_by_extra: dict[str, dict[str, str]] = {"": {}}
    for name, check in seen["checks"].items():
        if fault := REQUIREMENTS[name].fault(**check):
            faults = faults_by_extra.setdefault(needs[name], {})
            faults[name] = f"{fault} ({compiler})" if name == GIVEN_COMPILER else fault
    distribution = Distribution(
        name=task.fact("distribution"),
        major_version=task.fact("distribution_major_version"),
        repositories=seen["repositories"],
    )
    manager = family if seen["has_manager"] else None
    missing = []
    for extra, faults in faults_by_extra.items():
        if faults:
            said = [line for name in faults for line in seen["checks"][name]["output"].splitlines()]
            missing.append(_shortfall(extra, faults, said[0][:200] if said else "", login, manager, distribution))
    return missing


def _shortfall(
    extra: str,
    faults: dict[str, str],
    said: str,
    login: Login,
    manager: PackageFamily | None,
    distribution: Distribution,
) -> Shortfall:
    installation = None
    if manager and all(name in manager.packages for name in faults):
        installation = manager.installation(distribution, faults)
    listed, remedy = ", ".join(faults.values()), _remedy(list(faults), login, manager, distribution)
    no_root = [f"The lab has no root here. {login.way_to_root}"] if installation and not login.has_root else []
    return Shortfall(
        extra=extra,
        names=tuple(faults),
        listed=listed,
        said=said,
        installation=installation,
        can_install=login.has_root and installation is not None,
        remedy=remedy,
        refusal="\n".join([f"The host lacks {listed}.", *no_root, remedy]),
    )


def _remedy(names: list[str], login: Login, manager: PackageFamily | None, distribution: Distribution) -> str:
    if not manager:
        return f"The lab cannot install packages on this {distribution.name}, so install what is missing yourself."
    sentences = ["Install that compiler, or name another with -e compiler=."] if GIVEN_COMPILER in names else []
    if packaged := [name for name in names if name in manager.packages]:
        installation = manager.installation(distribution, packaged)
        is_root = login.has_root and not login.become
        sentences += [*installation.advice, f"Run: {installation.as_typed(with_sudo=not is_root)}"]
    return " ".join(sentences)
