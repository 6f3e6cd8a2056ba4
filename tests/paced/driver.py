"""The real driver, built by its recipe against the distribution's RocksDB."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from rockslab.build.recipe import script_of
from rockslab.engines.paced.records import Output, read_output

ROOT = Path(__file__).parents[2]
SOURCES = ROOT / "drivers" / "paced"
SMALL = {"threads": 2, "keys": 1000, "value_size": 200, "duration": 0.3}


def require_compiler():
    if not (shutil.which("g++") and Path("/usr/include/rocksdb/db.h").exists()):
        pytest.skip("needs the packages of tests/packages/paced.txt")


def build(folder, cxxflags):
    require_compiler()
    shutil.copytree(SOURCES, folder / "work")
    environment = os.environ | {"PREFIX": str(folder), "CXXFLAGS": f"-Werror {cxxflags}", "ROCKSDB_PREFIX": ""}
    subprocess.run(["sh", "-c", script_of("paced"), "paced", "build"], cwd=folder / "work", env=environment, check=True)
    return folder / "bin" / "paced"


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self) -> Output:
        return read_output(self.stdout.splitlines())

    @property
    def workload(self):
        return self.output.workloads[0]


@dataclass
class Driver:
    binary: Path
    db: Path

    def command(self, **flags):
        return [str(self.binary), *(f"--{name}={value}" for name, value in ({"db": self.db} | SMALL | flags).items())]

    def run(self, before=(), timeout=120, **flags):
        done = subprocess.run([*before, *self.command(**flags)], capture_output=True, text=True, timeout=timeout)
        return Ran(done.returncode, done.stdout, done.stderr)

    def start(self, **flags):
        return subprocess.Popen(self.command(**flags), stdout=subprocess.PIPE, text=True)


def read_until(process, kind):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if f'"record": "{kind}"' in line:
            break
    return lines
