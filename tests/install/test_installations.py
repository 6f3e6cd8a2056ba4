"""Real installations. Python of other versions comes from conda-forge."""

import shutil
import subprocess
import sys

import pytest

from rockslab import ROOT
from tests.install.installation import Installation


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT], check=True
    )
    return next(folder.iterdir())


def python(folder, version):
    micromamba = shutil.which("micromamba") or pytest.skip(f"needs micromamba, to get Python {version}")
    command = [micromamba, "create", "--quiet", "--yes", "--prefix", folder / version, "--channel", "conda-forge"]
    subprocess.run([*command, f"python={version}"], check=True)
    return folder / version / "bin/python"


def assert_fails_plainly_and_provisions(installed):
    refused = installed.play("bench_inmem.yml", size="quik")
    assert (refused.returncode, "Did you mean 'quick'" in refused.stdout) == (2, True), refused.stdout
    misspelt = installed.run(
        "ansible-playbook", "bench_inmem.yml", "--check", "-e", "foobar=1", warning="The lab has no variable 'foobar'"
    )
    assert misspelt.returncode == 0, misspelt.stdout
    storage = {"memory": {"kind": "tmpfs", "size": "64MiB", "path": str(installed.lab / "memory")}}
    checked = installed.run("ansible-playbook", "playbooks/provision.yml", "--check", "-e", str({"storage": storage}))
    assert checked.returncode == 0, checked.stdout
    assert installed.run("ansible-playbook", "playbooks/collect.yml").returncode == 0


@pytest.mark.nightly
def test_from_git_with_the_pinned_ansible(tmp_path, db_bench):
    Installation(tmp_path, "--constraint", ROOT / "constraints.txt", f"git+file://{ROOT}").assert_runs_the_suite()


@pytest.mark.nightly
def test_from_a_wheel_with_the_oldest_ansible_on_a_host_with_the_oldest_python(tmp_path, wheel, db_bench):
    installed = Installation(tmp_path, wheel, "ansible==9.*")
    installed.assert_runs_the_suite(ansible_python_interpreter=python(tmp_path, "3.6"))
    installed.assert_stops_on_ctrl_c()
    installed.assert_runs_in_any_folder()
    installed.assert_runs_a_lab_from_before_the_upgrade()
    assert_fails_plainly_and_provisions(installed)


@pytest.mark.slow
def test_from_a_wheel_with_the_newest_ansible(tmp_path, wheel, db_bench):
    installed = Installation(tmp_path, wheel, "ansible==15.*", python=python(tmp_path, "3.13"))
    installed.assert_runs_the_suite()
    installed.assert_stops_on_ctrl_c()
    installed.assert_runs_in_any_folder()
    installed.assert_runs_a_lab_from_before_the_upgrade()
    assert_fails_plainly_and_provisions(installed)
