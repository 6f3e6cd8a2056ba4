"""In CI, a test that is skipped fails, unless it is listed here."""

import os

LISTED = {
    "this db_bench has no approximatememtablestats": "Debian 12's db_bench is older than that benchmark.",
    "this machine could run it": "The test of a refusal needs a host with less than 103 GiB of memory.",
    "the lines have the system call numbers of x86-64": "CI may run on Arm.",
    "needs version 1 of the cgroup controller of I/O": "Only it can throttle a device for all processes.",
    "this kernel does not allow perf_event_open": "Containers and some virtual machines forbid it.",
    "needs perf (linux-perf), and the permission to record with it": "Containers and some virtual machines forbid it.",
}
"""By the reason that the test gives: why CI may go without it."""


def fail_if_unlisted(report):
    """Without root, `make setup` can install no package, so any test may lack something."""
    if not (report.skipped and os.environ.get("CI") and os.geteuid() == 0) or hasattr(report, "wasxfail"):
        return
    reason = report.longrepr[2].removeprefix("Skipped: ")
    if reason not in LISTED:
        report.outcome = "failed"
        report.longrepr = f"It was skipped in CI, and tests/skips.py does not list the reason: {reason}"
