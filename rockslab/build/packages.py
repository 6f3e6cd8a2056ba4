"""The commands that install requirements. Each file in roles/packages/vars/ is a `PackageFamily`."""

import re
import shlex
from collections.abc import Collection

from rockslab.model import Model


class Distribution(Model):
    name: str
    """As Ansible calls it: `Ubuntu`, `Rocky`, `Amazon`."""
    major_version: str = ""
    repositories: tuple[str, ...] = ()
    """The ids of those that the host defines, enabled or not."""


class PackageRule(Model):
    """What differs on some distributions of a family, or for some requirements."""

    reason: str
    # When it applies. A condition that is left out always holds.
    distributions: tuple[str, ...] = ()
    major_version: str = ""
    needed_for: tuple[str, ...] = ()
    # What it does.
    packages: dict[str, str] = {}
    first: str = ""
    """A package that adds a repository, and so is installed before the others."""
    repository: str = ""
    """A pattern for the id of a repository that is enabled for this installation only."""
    advice: str = ""

    def applies(self, distribution: Distribution, requirements: Collection[str]) -> bool:
        return (
            (not self.distributions or distribution.name in self.distributions)
            and self.major_version in ("", distribution.major_version)
            and (not self.needed_for or any(name in requirements for name in self.needed_for))
        )


class Installation(Model):
    packages: tuple[str, ...]
    commands: tuple[tuple[str, ...], ...]
    """Only the last must succeed: one dead repository must not stop the others from serving."""
    advice: tuple[str, ...] = ()

    def as_typed(self, with_sudo: bool) -> str:
        return "; ".join(shlex.join(["sudo", *command] if with_sudo else command) for command in self.commands)


class PackageFamily(Model):
    refresh: tuple[str, ...] = ()
    install: tuple[str, ...]
    unattended: tuple[str, ...] = ()
    """Options that the lab adds when it runs a command itself."""
    env: dict[str, str] = {}
    busy: str
    """A pattern for what the package manager says when another one is running."""
    packages: dict[str, str]
    """By the name of the requirement."""
    services: dict[str, str] = {}
    """By the name of the requirement: a service that its package enables, and that nobody has asked for."""
    rules: tuple[PackageRule, ...] = ()

    def installation(self, distribution: Distribution, requirements: Collection[str]) -> Installation:
        rules = [rule for rule in self.rules if rule.applies(distribution, requirements)]
        names, options = dict(self.packages), []
        for rule in rules:
            names |= rule.packages
            matches = [
                name for name in distribution.repositories if rule.repository and re.match(rule.repository, name)
            ]
            if matches:
                # Longer ids are variants, such as those for extended support.
                options.append(f"--enablerepo={min(matches, key=len)}")
        first = [rule.first for rule in rules if rule.first]
        packages = sorted({names[name] for name in requirements})
        commands = [self.refresh, (*self.install, *first) if first else (), (*self.install, *options, *packages)]
        return Installation(
            packages=(*first, *packages),
            commands=tuple(filter(None, commands)),
            advice=tuple(rule.advice for rule in rules if rule.advice),
        )
