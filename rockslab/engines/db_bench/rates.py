"""The patterns with which the runner reads db_bench's rates."""

import re

from rockslab.engines.db_bench.workload import Workload
from rockslab.engines.rates import RatePatterns


def patterns(load: Workload) -> RatePatterns | None:
    """The line of readwhilescanning includes its scanner's operations, so it is not the rate that the lab reports."""
    if not load.timed_turns or any(turn.benchmark.threads == "scanner" for turn in load.timed_turns):
        return None
    names = "|".join(map(re.escape, load.measured))
    rate = r"(?: +(?P<rate>\d+) ops/sec)?" if all(turn.benchmark.result == "rate" for turn in load.timed_turns) else ""
    found = RatePatterns(
        result=rf"(?:{names}) *: *(?P<time>[\d.]+) micros/op{rate}",
        results=sum(turn.repeats for turn in load.timed_turns),
    )
    # Progress lines do not name their benchmark, so they describe only a step that has one.
    if load.runs > 1 or not load.timed_turns[0].benchmark.honours_duration:
        return found
    not_background = "(?!0:)" if any(turn.benchmark.has_background_thread for turn in load.turns) else ""
    return found._replace(
        progress=rf".*?thread {not_background}(?P<thread>\d+): \(\d+,(?P<operations>\d+)\) ops and \S+ ops/second "
        r"in \([\d.]+,(?P<seconds>[\d.]+)\) seconds",
        progress_flag="stats_interval_seconds",
    )
