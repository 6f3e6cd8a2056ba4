"""The paced driver's own cost: its reads/s beside those of db_bench readrandom, and the price of verification.

Both programs link the same RocksDB, take their options from one OPTIONS file, and read a compacted database of the
same shape on a tmpfs, where a driver's cost shows most. In each round all three take turns on one CPU, in the
kernel's time slices, so that a shared machine's changing speed falls on all alike.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from rockslab.build.recipe import script_of
from rockslab.engines.paced.records import read_output
from tests.benchmarks import ratios

ROOT = Path(__file__).parents[2]
TARGET_RATIO = 0.95
CACHE_BYTES = 64 * 2**20
OPTIONS = (
    "compression=kSnappyCompression;allow_mmap_reads=true;max_open_files=5000;target_file_size_base=128M;"
    f"block_based_table_factory={{block_size=8K;filter_policy=bloomfilter:10:false;block_cache={CACHE_BYTES}}}"
)


def run(program: Path | str, **flags: object) -> str:
    command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def build_driver(folder: Path, rocksdb_prefix: Path | None) -> Path:
    work = shutil.copytree(ROOT / "drivers" / "paced", folder / "work")
    environment = os.environ | {"PREFIX": str(folder), "ROCKSDB_PREFIX": str(rocksdb_prefix or "")}
    subprocess.run(["sh", "-c", script_of("paced"), "paced", "build"], cwd=work, env=environment, check=True)
    return folder / "bin" / "paced"


def prepare_readers(
    folder: Path, driver: Path, rocksdb_prefix: Path | None, keys: int, value_size: int, threads: int, seconds: int
) -> dict[str, Callable[[], float]]:
    ours = {"db": folder / "ours", "keys": keys, "value_size": value_size, "threads": threads, "options": OPTIONS}
    run(driver, **ours, workload=False)
    shutil.copytree(folder / "ours", folder / "verified")

    db_bench = rocksdb_prefix / "bin" / "db_bench" if rocksdb_prefix else "db_bench"
    options_file = shutil.copy(max((folder / "ours").glob("OPTIONS-*")), folder / "OPTIONS")
    # An OPTIONS file leaves out the block cache, and the driver's says that the database exists.
    text = Path(options_file).read_text().replace("create_if_missing=false", "create_if_missing=true")
    Path(options_file).write_text(f"{text.rstrip()}\n  block_cache={CACHE_BYTES}\n")
    theirs = {"db": folder / "theirs", "num": keys, "key_size": 16, "value_size": value_size}
    theirs |= {"options_file": options_file, "compression_ratio": 1}
    run(db_bench, **theirs, benchmarks="filluniquerandom,compact,waitforcompaction", disable_wal=1)

    def read_with_db_bench() -> float:
        text = run(db_bench, **theirs, benchmarks="readrandom", use_existing_db=1, threads=threads, duration=seconds)
        result = re.search(r"readrandom\s+:.* (\d+) ops/sec.*\((\d+) of \2 found\)", text)
        if not result:
            raise click.ClickException(f"db_bench did not find every key:\n{text}")
        return float(result[1])

    def read_with_driver(verify: bool) -> float:
        own = ours | {"db": folder / ("verified" if verify else "ours")}
        text = run(driver, **own, load=False, duration=seconds, verify=verify)
        return read_output(text.splitlines()).workloads[0].ops_per_sec

    return {
        "db_bench": read_with_db_bench,
        "driver": lambda: read_with_driver(verify=False),
        "verifying": lambda: read_with_driver(verify=True),
    }


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option(
    "--rocksdb-prefix",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A RocksDB build's folder; without it, the distribution's packages.",
)
@click.option("--keys", default=100_000)
@click.option("--value-size", default=4000)
@click.option("--threads", default=1)
@click.option("--seconds", default=4)
@click.option("--rounds", default=9)
def main(rocksdb_prefix: Path | None, keys: int, value_size: int, threads: int, seconds: int, rounds: int) -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as work, tempfile.TemporaryDirectory(dir="/dev/shm") as data:
        driver = build_driver(Path(work), rocksdb_prefix)
        readers = prepare_readers(Path(data), driver, rocksdb_prefix, keys, value_size, threads, seconds)
        rates = ratios.on_one_cpu(readers, rounds)
    click.echo(f"with verification ÷ without: {ratios.paired(rates['verifying'], rates['driver'])[1]}")
    ratio, text = ratios.paired(rates["driver"], rates["db_bench"])
    sys.exit(not ratios.judge("driver ÷ db_bench", text, f"at least {TARGET_RATIO}×", ratio >= TARGET_RATIO))


if __name__ == "__main__":
    main()
