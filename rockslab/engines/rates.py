"""How the runner finds a step's rate without knowing its engine. rockslab/host/rates.py applies these patterns."""

from typing import NamedTuple


class RatePatterns(NamedTuple):
    result: str
    """Matches the start of each result line in stdout, with a group `time` and perhaps a group `rate`."""
    results: int = 1
    """The number of measurements that the step gives."""
    per_time: float = 1e6
    """Where a line has no rate, the rate is this number divided by `time`."""
    progress: str = ""
    """Matches the start of a progress line in stderr, with the groups `thread`, `operations` and `seconds`."""
    progress_flag: str = ""
    """The flag that sets the seconds between progress lines."""
