"""What is checked on a host, and the commands that would install it."""

import shutil

import pytest
import yaml

from rockslab import ROOT
from rockslab.build.packages import Distribution, PackageFamily
from rockslab.build.requirements import GIVEN_COMPILER, REQUIREMENTS
from rockslab.host.probe import packages

NEVER_A_PACKAGE, NEVER_CHECKED = {GIVEN_COMPILER}, {"python"}
FAMILIES = {
    path.stem: PackageFamily.read(yaml.safe_load(path.read_text()), path.name)
    for path in sorted(ROOT.glob("roles/packages/vars/*.yml"))
}


def fault(name, compiler="g++"):
    found = packages.look({name: REQUIREMENTS[name].check}, compiler)
    return REQUIREMENTS[name].fault(**found["checks"][name])


@pytest.mark.parametrize("family", ["Debian", "RedHat"])
def test_each_family_names_a_package_for_each_requirement(family):
    known = FAMILIES[family]
    assert known.packages.keys() == REQUIREMENTS.keys() - NEVER_A_PACKAGE | NEVER_CHECKED
    assert {name for rule in known.rules for name in (*rule.needed_for, *rule.packages)} <= known.packages.keys()


@pytest.mark.parametrize(
    ("name", "output", "expected"),
    [
        ("maven", "Apache Maven 3.5.4 (Red Hat 3.5.4-5)", "Maven 3.6.3 or later (it has 3.5.4)"),
        ("maven", "\x1b[1mApache Maven 3.6.3\x1b[m\nJava version: 11.0.2", ""),
        ("maven", "Apache Maven 3.10.0", ""),
        ("jdk", "javac 1.8.0_432", "JDK 11 or later (it has 1.8.0)"),
        ("jdk", "Picked up JAVA_TOOL_OPTIONS: -Xmx1g\njavac 21", ""),
        ("fio", "fio-3.1", "fio 3.5 or later (it has 3.1)"),
        ("fio", "fio-3.35", ""),
        ("fio", "fio, version 1.9.5", "fio 3.5 or later (the program of that name gives no version)"),
    ],
)
def test_a_program_that_is_too_old_or_is_another_counts_as_missing(name, output, expected):
    assert REQUIREMENTS[name].fault(0, output) == expected


def test_a_header_counts_wherever_the_compiler_finds_it(tmp_path, monkeypatch):
    if fault("g++"):
        pytest.skip("needs g++")
    check = {"elsewhere": REQUIREMENTS["snappy"].check.replace("snappy.h", "elsewhere.h")}
    monkeypatch.setenv("CPATH", str(tmp_path))
    assert packages.look(check, "g++")["checks"]["elsewhere"]["status"]
    (tmp_path / "elsewhere.h").touch()
    assert not packages.look(check, "g++")["checks"]["elsewhere"]["status"]


@pytest.mark.parametrize(
    "repository",
    [
        "crb",
        "PowerTools",
        "ol9_codeready_builder",
        "codeready-builder-for-rhel-9-aarch64-rpms",
        "codeready-builder-for-rhel-9-rhui-rpms",
        "rhui-codeready-builder-for-rhel-9-x86_64-rhui-rpms",
    ],
)
def test_the_builder_repository_is_picked_from_the_hosts_own_list(repository):
    others = (
        "baseos",
        "crb-debuginfo",
        "codeready-builder-source",
        "codeready-builder-for-rhel-9-x86_64-eus-rhui-rpms-x",
    )
    host = Distribution(name="RedHat", major_version="9", repositories=(*others, repository))
    (command,) = FAMILIES["RedHat"].installation(host, ["snappy"]).commands
    assert command[-2:] == (f"--enablerepo={repository}", "snappy-devel")


def test_no_repository_is_added_or_enabled_without_need():
    rocky = Distribution(name="Rocky", major_version="9", repositories=("crb",))
    redhat = FAMILIES["RedHat"]
    assert redhat.installation(rocky, ["make"]).commands == ((*redhat.install, "make"),)
    assert redhat.installation(rocky, ["jemalloc"]).packages == ("epel-release", "jemalloc-devel")


@pytest.mark.slow
def test_a_busy_package_manager_is_awaited_and_its_complaint_is_shown_as_text(root, lab):
    """The stand-in for apt-get is busy once, and then cannot install."""
    if not shutil.which("apt-get"):
        pytest.skip("needs a Debian system")
    (lab.path / "apt-get").write_text(f"""#!/bin/sh
        echo "$NEEDRESTART_SUSPEND $1" >>{lab.path}/calls
        if mkdir {lab.path}/once 2>/dev/null; then echo "E: Could not get lock" >&2; exit 100; fi
        [ "$1" = update ] || {{ echo "E: {{{{ 6 * 7 }}}} is held" >&2; exit 100; }}
    """)
    (lab.path / "apt-get").chmod(0o755)
    environment = {"JAVA_HOME": "/nonexistent", "PATH": f"{lab.path}:/usr/bin:/bin"}
    play = {"hosts": "all", "gather_facts": False, "environment": environment, "roles": ["java"]}
    (lab.path / "site.yml").write_text(yaml.safe_dump([play]))
    played = lab.play(lab.path / "site.yml")
    assert (played.code, played.output.count("another package manager is running")) == (2, 1), played.output
    assert "and apt-get failed:\nE: {{ 6 * 7 }} is held\nRun: apt-get update; " in played.output
    assert (lab.path / "calls").read_text().splitlines() == ["yes update", "yes update", "yes install"]
