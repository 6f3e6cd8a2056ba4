"""Real dnf on a Debian that claims to be an RPM system, with stand-in packages under the real names.

This tests the lab's choices and commands. It cannot show that the names are right.
"""

import subprocess

import pytest

from tests.lab import read_until

pytestmark = pytest.mark.nightly


def program(name, says=""):
    return {f"/usr/bin/{name}": f"#!/bin/sh\necho {says}"}


def header(name):
    return {f"/usr/include/{name}": ""}


BASE = {
    # A compiler that finds no header.
    "gcc-c++": {"/usr/bin/g++": '#!/bin/sh\ntest "$1" = --version'},
    "make": program("make"),
    "zlib-devel": header("zlib.h"),
    "lz4-devel": header("lz4.h"),
    "libzstd-devel": header("zstd.h"),
}
BUILDER = {"snappy-devel": header("snappy.h"), "liburing-devel": header("liburing.h")}
EPEL = {"gflags-devel": header("gflags/gflags.h"), "jemalloc-devel": header("jemalloc/jemalloc.h")}
FIO = {"/usr/bin/fio": '#!/bin/sh\ncase $1 in --version) echo fio-3.32 ;; *) test -e "%s" ;; esac'}
MAVEN_MODULE = """\
---
document: modulemd
version: 2
data:
  name: maven
  stream: "3.8"
  version: 1
  context: "00000000"
  arch: noarch
  summary: stand-in
  description: stand-in
  license: {module: [MIT]}
  profiles: {common: {rpms: [maven]}}
  artifacts: {rpms: ["maven-0:3.8-1.noarch"]}
...
---
document: modulemd-defaults
version: 1
data: {module: maven, profiles: {"3.8": [common]}}
...
"""


def definition(name, enabled=True):
    return f"[{name}]\nname={name}\nbaseurl=file:///srv/{name}\ngpgcheck=0\nenabled={int(enabled)}\n"


def serve(system, name, packages, modules=""):
    """Make a repository in the system. A package is its name, or `name=version`, and the text of its files."""
    folder, work = system.root / "srv" / name, system.root.parent / "rpmbuild"
    folder.mkdir(parents=True)
    work.mkdir(exist_ok=True)
    for package, files in packages.items():
        package_name, _, version = package.partition("=")
        spec = f"Name: {package_name}\nVersion: {version or 1}\nRelease: 1\nSummary: stand-in\nLicense: MIT\n"
        spec += "BuildArch: noarch\nAutoReqProv: no\n%description\n%install\n"
        for number, (path, text) in enumerate(files.items()):
            (work / str(number)).write_text(text + "\n")
            spec += f"install -D {work / str(number)} %{{buildroot}}{path}\n"
        (work / "package.spec").write_text(spec + "%files\n" + "\n".join(files))
        places = ["--define", f"_topdir {work}", "--define", f"_rpmdir {folder}", "--define", f"_dbpath {work}/db"]
        subprocess.run(["rpmbuild", "--quiet", "-bb", *places, work / "package.spec"], check=True)
    if modules:
        (folder / "modules.yaml").write_text(modules)
    subprocess.run(["createrepo_c", "--quiet", folder], check=True)


def add_repository(system, name, packages, enabled=True, modules=""):
    serve(system, name, packages, modules)
    system.write(f"/etc/yum.repos.d/{name}.repo", definition(name, enabled))


def pretend_to_be_like_rhel(system, identifier, name, version):
    system.pretend_to_be(identifier, name, version)
    system.write("/etc/redhat-release", f"{name} release {version}\n")


def installed(system):
    return set(system.run("HOME=/root dnf --quiet repoquery --installed --queryformat '%{name}'").split())


@pytest.fixture
def rocky(with_dnf):
    pretend_to_be_like_rhel(with_dnf, "rocky", "Rocky Linux", "9.5")
    serve(with_dnf, "epel", EPEL)
    release = {"epel-release": {"/etc/yum.repos.d/epel.repo": definition("epel")}}
    add_repository(with_dnf, "baseos", BASE | release | {"fio": {path: text % "/" for path, text in FIO.items()}})
    add_repository(with_dnf, "crb", BUILDER, enabled=False)
    return with_dnf


def test_a_source_build_gets_epel_and_the_builder_repository(rocky, play):
    played = play(rocky, "install", scenarios="inmem")
    assert played.code == 0, played.output
    assert installed(rocky) == {*BASE, *BUILDER, *EPEL, "epel-release"}
    assert "enabled=0" in rocky.run("cat /etc/yum.repos.d/crb.repo")


def test_fio_alone_needs_no_epel_and_no_package_for_an_engine_that_it_has_and_waits_for_dnf(lab, rocky, start):
    with rocky.holding("mkdir -p /var/lib/dnf; echo $$ >/var/lib/dnf/rpmdb_lock.pid; echo; read -r line"):
        process = start(rocky, "install", scenarios="qualify")
        read_until(process, "another package manager is running")
    played = lab.finish(process)
    assert played.code == 0, played.output
    assert installed(rocky) == {"fio"}


def test_rhel_in_a_cloud_finds_its_builder_repository_and_is_told_about_epel(with_dnf, play):
    pretend_to_be_like_rhel(with_dnf, "rhel", "Red Hat Enterprise Linux", "9.5")
    add_repository(with_dnf, "baseos", BASE)
    add_repository(with_dnf, "codeready-builder-for-rhel-9-rhui-rpms", BUILDER, enabled=False)
    # It has no files, so dnf would fail if the lab enabled it.
    with_dnf.write("/etc/yum.repos.d/debug.repo", definition("codeready-builder-debug", enabled=False))
    played = play(with_dnf, "install", scenarios="inmem")
    assert played.code == 2
    assert "still lacks gflags/gflags.h, jemalloc/jemalloc.h" in played.output
    assert "in EPEL, so set up that repository first" in played.output
    assert installed(with_dnf) == {*BASE, *BUILDER}


def test_amazon_linux_gets_its_own_jdk_and_the_libaio_engine(with_dnf, play):
    with_dnf.pretend_to_be("amzn", "Amazon Linux", "2023")
    packages = {
        "java-21-amazon-corretto-devel": program("javac", "javac 21.0.5"),
        "maven": program("mvn", "Apache Maven 3.8.4"),
        "fio": {path: text % "/usr/lib/fio-libaio" for path, text in FIO.items()},
        "fio-engine-libaio": {"/usr/lib/fio-libaio": ""},
    }
    add_repository(with_dnf, "amazonlinux", packages)
    played = play(with_dnf, "install", scenarios="java-get,qualify")
    assert played.code == 0, played.output
    assert installed(with_dnf) == set(packages)


def test_version_8_replaces_its_old_maven_from_the_newer_module(with_dnf, play):
    pretend_to_be_like_rhel(with_dnf, "almalinux", "AlmaLinux", "8.10")
    packages = {
        "java-21-openjdk-devel": program("javac", "javac 21.0.5"),
        "maven=3.5": program("mvn", "Apache Maven 3.5.4"),
        "maven=3.8": program("mvn", "Apache Maven 3.8.5"),
    }
    add_repository(with_dnf, "appstream", packages, modules=MAVEN_MODULE)
    with_dnf.run("HOME=/root dnf install -y maven")
    assert "Maven 3.6.3 or later (it has 3.5.4)" in play(with_dnf, "doctor", scenarios="java-get").output
    played = play(with_dnf, "install", scenarios="java-get")
    assert played.code == 0, played.output
    assert with_dnf.run("mvn") == "Apache Maven 3.8.5\n"
