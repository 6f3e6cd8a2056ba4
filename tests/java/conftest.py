import os
import shutil
import subprocess

import pytest

from rockslab import ROOT


def recipe(name, verb, cwd, **env):
    script = ROOT / "templates" / "build" / f"{name}.sh"
    environment = os.environ | {key: str(value) for key, value in env.items()}
    done = subprocess.run(["sh", script, verb], cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    """The suite with the released jar of 7.8.3, built by the two recipes: its prefix, and what they say of it."""
    if not (shutil.which("mvn") and shutil.which("javac")):
        pytest.skip("needs a JDK and Maven")
    top = tmp_path_factory.mktemp("jmh")
    work = shutil.copytree(ROOT / "drivers" / "jmh", top / "work")
    described = ""
    for name, cwd, env in (
        ("rocksdbjni", top, {"PREFIX": top / "library", "JAR_VERSION": "7.8.3"}),
        ("jmh", work, {"PREFIX": top / "suite", "ROCKSDBJNI_PREFIX": top / "library"}),
    ):
        recipe(name, "build", cwd, **env)
        described += recipe(name, "describe", cwd, **env)
    return top / "suite", dict(line.split(": ", 1) for line in described.splitlines())
