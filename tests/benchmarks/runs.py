"""Real playbook runs for the benchmarks, on this machine and with the user's cache of builds."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.lab import Lab, Played

# Without a block cache the threads share no lock. With one, two equal commands differ by 4% from process to process.
READS = """
flags: {num: 20k, cache_size: 0}
steps:
  read: {flags: {benchmarks: "fillseq,flush,readrandom", threads: %d, duration: %d}}
sizes: {quick: {}}
"""
TINY = "storage: {data: tmpfs}\nflags: {num: 1000}\nsteps:\n  load: {flags: {benchmarks: fillseq}}\n"


def start(lab: Lab, scenario: str, **variables: object) -> subprocess.Popen[str]:
    (lab.path / "own.yml").write_text(scenario)
    playbook: subprocess.Popen[str] = lab.start("playbooks/bench.yml", scenarios=lab.path / "own.yml", **variables)
    return playbook


def finish(lab: Lab, playbook: subprocess.Popen[str]) -> Played:
    played: Played = lab.finish(playbook)
    if played.code:
        sys.exit(played.output)
    return played


@contextmanager
def warm_lab() -> Iterator[Lab]:
    """It builds RocksDB first, unless the cache has it."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        lab = Lab(Path(folder))
        lab.variables["cache_dir"] = None
        finish(lab, start(lab, TINY))
        yield lab
