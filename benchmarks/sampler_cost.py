"""The share of one core that the runner uses while it watches a step of many threads."""

import sys
import tempfile
import threading
import time
from pathlib import Path

from rockslab.host import filesystems, step

SECONDS = 30
LIMIT = 0.005
SLEEPERS = """
import sys, threading, time
for _ in range(int(sys.argv[1])):
    threading.Thread(target=time.sleep, args=(int(sys.argv[2]),)).start()
"""


def share_of_a_core(threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "db").mkdir()
        place = {"path": folder, "tmpfs_bytes": 0} | filesystems.mount_of(folder)
        planned = {
            "id": "step",
            "argv": [sys.executable, "-c", SLEEPERS, str(threads), str(SECONDS)],
            "conditions": {"host_state": {"expected": {}}},
        }
        cpu, wall = time.process_time(), time.monotonic()
        if step.run(planned, folder, {"data": place, "wal": place}, threading.Event()) != "finished":
            sys.exit(Path(folder, "outcome.json").read_text(encoding="utf-8"))
        return (time.process_time() - cpu) / (time.monotonic() - wall)


def main() -> None:
    shares = {threads: share_of_a_core(threads) for threads in (1, 512)}
    for threads, share in shares.items():
        print(f"{threads:>4} threads: {share:.2%} of a core (the limit is {LIMIT:.1%})")
    sys.exit(max(shares.values()) > LIMIT)


if __name__ == "__main__":
    main()
