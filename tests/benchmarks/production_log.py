"""The time and memory of `rockslab explain` on a LOG of 1 GB, beside a plain reading of its lines."""

import re
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from tests.benchmarks import ratios
from tests.benchmarks.commands import PROGRAM, timed
from tests.production.databases import written

SIZE_BYTES = 10**9
STAMP = re.compile(r"\d{4}/\d\d/\d\d-\d\d:\d\d:\d\d")
FORM = "%Y/%m/%d-%H:%M:%S"


def long_log(folder: Path) -> Path:
    """A real LOG of small, busy flushes and compactions, again and again, each time a minute later."""
    text = (written(folder / "db", num=600_000, stats_dump_period_sec=1) / "LOG").read_text()
    stamps = set(STAMP.findall(text))
    with (folder / "LOG").open("w") as log:
        for minutes in range(SIZE_BYTES // len(text) + 1):
            later = {old: f"{datetime.strptime(old, FORM) + timedelta(minutes=minutes):{FORM}}" for old in stamps}
            log.write(STAMP.sub(lambda stamp, later=later: later[stamp[0]], text))
    subprocess.run(["sync"], check=True)
    return folder / "LOG"


def main() -> bool:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        log = long_log(Path(name))
        bare_seconds, _ = timed([sys.executable, "-c", f"for line in open({str(log)!r}): pass"])
        seconds, peak_bytes = timed([str(PROGRAM), "explain", str(log), "--results-dir", name])
    figure = f"{seconds:.1f} s, {seconds / bare_seconds:.0f}× an empty loop over its lines"
    met = [
        ratios.judge("explain, 1 GB", figure, "under 60 s", seconds < 60),
        ratios.judge("its memory", f"{peak_bytes / 1e6:.0f} MB", "under 200 MB", peak_bytes < 200e6),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
