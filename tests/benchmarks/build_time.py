"""The lab's cold build beside upstream's `make db_bench`, their throughput, and the build of a neighbouring commit."""

import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from rockslab.build import source
from rockslab.build.pin import Pin, resolve
from rockslab.build.recipe import rocksdb_recipe
from rockslab.host.builder import cache as builder
from rockslab.host.files import sha256
from tests.benchmarks import ratios

CHANGED = ("db/db_impl/db_impl_write.cc", "db/memtable.cc", "table/block_based/block_based_table_reader.cc")
JOBS = len(os.sched_getaffinity(0))


class Took(NamedTuple):
    seconds: float
    cpu_seconds: float

    def over(self, other: "Took") -> str:
        return (
            f"{self.seconds:.0f} s ÷ {other.seconds:.0f} s = {self.seconds / other.seconds:.2f}× "
            f"(CPU time {self.cpu_seconds / other.cpu_seconds:.2f}×)"
        )


def timed(command: list[str], cwd: Path) -> Took:
    before, start = os.times(), time.monotonic()
    with (cwd / "benchmark.log").open("w") as log:
        subprocess.run(command, cwd=cwd, check=True, stdout=log, stderr=log, env=os.environ | {"MAKEFLAGS": ""})
    return Took(time.monotonic() - start, sum(os.times()[2:4]) - sum(before[2:4]))


def lab_build(pin: Pin, tree: Path, cache: Path) -> tuple[Took, Path]:
    recipe = rocksdb_recipe(pin).for_host({})
    entry = Path(builder.look_up(recipe, str(cache))["entry"])
    with tarfile.open(builder.inbox(str(entry)), "w:gz", compresslevel=1) as archive:
        archive.add(tree, "source")
    order = {"recipe": recipe, "entry": str(entry), "source_sha256": sha256(builder.inbox(str(entry))), "origin": ""}
    (cache / "order.json").write_text(json.dumps(order))
    script = "from rockslab.host.builder import cache as builder; builder.build('order.json')"
    return timed([sys.executable, "-c", script], cache), entry / "prefix/bin/db_bench"


def rate(program: Path, db: Path, benchmark: str, *flags: str) -> float:
    command = [str(program), f"--db={db}", f"--benchmarks={benchmark}", "--num=500000", "--seed=1", *flags]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"micros/op +(\d+) ops/sec", output)[0])


def same_speed(ours: Path, theirs: Path, rounds: int) -> bool:
    met = True
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        databases = {ours: Path(folder, "ours"), theirs: Path(folder, "theirs")}
        for program, db in databases.items():
            rate(program, db, "fillseq,compact")
        cases = {"readrandom": "--use_existing_db=1", "fillrandom": "--write_buffer_size=4194304"}
        for benchmark, flag in cases.items():
            runners: dict[str, Callable[[], float]] = {
                db.name: partial(rate, program, db, benchmark, flag, "--duration=3")
                for program, db in databases.items()
            }
            ratio, text = ratios.paired(*ratios.on_one_cpu(runners, rounds).values())
            met &= ratios.judge(f"{benchmark}, our build ÷ upstream's", text, "within 2%", abs(ratio - 1) <= 0.02)
    return met


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--rocksdb", default="7.8.3")
@click.option("--rounds", default=10)
@click.option("--keep", type=click.Path(path_type=Path, resolve_path=True), help="A new folder to leave the builds in.")
def main(rocksdb: str, rounds: int, keep: Path | None) -> None:
    pin = resolve(rocksdb)
    wanted = rocksdb_recipe(pin).source
    assert wanted
    with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
        folder = keep or Path(scratch)
        tree, neighbour_tree, cache = folder / "upstream", folder / "neighbour", folder / "cache"
        for path in (tree, neighbour_tree):
            path.mkdir(parents=True)
            archive = source.fetch(wanted, source.default_cache()).path
            subprocess.run(["tar", "-xf", archive, "-C", path, "--strip-components=1"], check=True)
        for name in CHANGED:
            with (neighbour_tree / name).open("a") as file:
                file.write("// changed\n")
        cold, ours = lab_build(pin, tree, cache)
        neighbour, _ = lab_build(pin.but(commit="0" * 40), neighbour_tree, cache)
        near = neighbour.seconds <= 0.2 * cold.seconds
        ratios.judge(f"a commit that changes {len(CHANGED)} files ÷ cold", neighbour.over(cold), "at most 0.2×", near)
        upstream = timed(["make", f"-j{JOBS}", "db_bench", "DEBUG_LEVEL=0"], tree)
        quick = cold.seconds <= 0.6 * upstream.seconds
        ratios.judge(f"cold build ÷ upstream's, {JOBS} jobs", cold.over(upstream), "at most 0.6×", quick)
        sys.exit(not (same_speed(ours, tree / "db_bench", rounds) and near and quick))


if __name__ == "__main__":
    main()
