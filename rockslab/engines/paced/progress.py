"""How far a running driver has come, from the lines on its stderr."""

import re

from rockslab.engines.engine import Progress
from rockslab.engines.raw import Command

_LINE = re.compile(r"^(?:loaded (\d+) of (\d+) keys|(compacting)|second (\d+): (\d+) ops/s)$", re.MULTILINE)
# The load, the compaction and the workload each count as a share of the step.
_LOADED, _COMPACTED = 0.25, 0.5


def progress(command: Command, stderr: str) -> Progress:
    lines = _LINE.findall(stderr)
    if not lines:
        return Progress()
    loaded, keys, compacting, second, ops_per_sec = lines[-1]
    # The load curve decides as it goes how many points it needs.
    known_end = "p99_limit_us" not in command.flags and "duration" in command.flags
    if not second:
        return Progress((_LOADED if compacting else _LOADED * int(loaded) / int(keys)) if known_end else None)
    done = _COMPACTED + (1 - _COMPACTED) * int(second) / int(command.flags["duration"]) if known_end else None
    return Progress(done, float(ops_per_sec))
