"""How the runner finds a step's rate without knowing its engine. rockslab/host/runner/rates.py uses these."""

from typing import NamedTuple


class RatePatterns(NamedTuple):
    result: str
    """Matches the start of each result line in stdout, with a group `rate`, a group `time`, or both.

    With a group `latency`, `precision` goes by that instead of the rate.
    """
    results: int = 1
    """The number of measurements that the step gives."""
    per_time: float = 1e6
    """Where a line has no rate, the rate is this number divided by `time`."""
    progress: str = ""
    """Matches the start of a progress line in stderr, with the group `seconds`.

    It also has either `thread` and that thread's `operations` so far, or the `rate` of all threads since the last line.
    """
    progress_flag: str = ""
    """The flag that sets the seconds between progress lines, if there is one."""
