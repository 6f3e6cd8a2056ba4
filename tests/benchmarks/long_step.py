"""The time and memory of `rockslab report` for a generated step of 24 hours, and its page beside a short step's."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

from tests.benchmarks.fleet_report import timed_report
from tests.benchmarks.generated_step import generate_step

MOST_SECONDS = 10
MOST_BYTES = 200 * 10**6
# From 10 minutes on, a timeline has its full number of points.
SHORT_SECONDS = 600


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the runs here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        short, long = ((options.keep or Path(scratch)) / name for name in ("10min", f"{options.hours}h"))
        # In another process, since a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            for folder, seconds in ((short, SHORT_SECONDS), (long, options.hours * 3600)):
                if not folder.exists():
                    pool.submit(generate_step, folder, seconds).result()
        timed_report([short])
        times, cpu, peaks = zip(*(timed_report([long]) for _ in range(3)), strict=True)
        raw_bytes = sum(file.stat().st_size for file in long.glob("*/raw/*/*"))
        short_page, page = ((folder / "report.html").stat().st_size for folder in (short, long))
    print(f"a generated step of {options.hours} hours, {raw_bytes / 1e6:.0f} MB of raw files")
    print(f"time: {median(times):.1f} s (of {', '.join(f'{time:.1f}' for time in times)}; at most {MOST_SECONDS})")
    print(f"CPU time: {median(cpu):.1f} s; load average: {os.getloadavg()[0]:.1f}")
    print(f"memory: {max(peaks) / 1e6:.0f} MB (at most {MOST_BYTES / 1e6:.0f})")
    print(f"page: {page / 1e3:.1f} kB; that of a step of 10 minutes: {short_page / 1e3:.1f} kB")
    return int(median(times) > MOST_SECONDS or max(peaks) > MOST_BYTES or page > short_page)


if __name__ == "__main__":
    sys.exit(main())
