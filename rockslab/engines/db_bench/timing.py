"""The measured period of a db_bench step, and the reading of a step that its time limit ended."""

import re
from itertools import islice

from rockslab.engines.db_bench import amplification
from rockslab.engines.raw import RawStep, Reading
from rockslab.phrases import show_seconds

CLOSED_LOOP = "db_bench waits for each operation before the next, so its percentiles leave out queueing."


def window(raw: RawStep, seconds: float) -> tuple[float, float]:
    """It ends when the result line appears. Statistics, and the closing of the database, come after that."""
    offset = (raw.folder / "stdout").read_bytes().find(b"micros/op")
    ended = raw.seconds_at("stdout", offset + 1) or raw.outcome["seconds"]
    return max(0.0, ended - seconds), ended


def window_among_several(raw: RawStep, seconds: float, earlier_results: int) -> tuple[float, float]:
    """The next benchmark starts at once, so the window ends with the last sample before the result line."""
    lines = re.finditer(b"micros/op", (raw.folder / "stdout").read_bytes())
    offset = next(islice(lines, earlier_results, None)).start()
    ended = raw.seconds_at("stdout", offset + 1) or raw.outcome["seconds"]
    before = [sample["seconds"] for sample in raw.samples if sample["seconds"] < ended]
    return max(0.0, ended - seconds), max(before, default=0.0)


def keys_in(keys: float, seconds: float) -> str:
    return f"{keys:,.0f} keys in {show_seconds(seconds)}"


def cut_short(
    raw: RawStep, benchmark: str, counts: list[int], entry_bytes: int | None, figures: dict[str, float]
) -> Reading:
    """A count, and no throughput. `counts` are the totals at each progress line; reads have no `entry_bytes`."""
    before, done = [0, 0, *counts][-2:]
    metrics = {"operations_done": done, "seconds_to_limit": raw.outcome["seconds"]} | figures
    # What was written after the last line is not counted, and must be too little to distort a ratio.
    if entry_bytes and done - before <= 0.05 * done:
        metrics |= amplification.of_writes(raw, done * entry_bytes, figures)
    said = f"stopped at its time limit, after at least {keys_in(done, raw.outcome['seconds'])}"
    advice = "Raise `time_limit`, or lower `keys`."
    if raw.command.timed:
        return Reading(benchmark=benchmark, metrics=metrics, warnings=(f"It {said}, and has no throughput. {advice}",))
    return Reading(benchmark=benchmark, metrics=metrics, problems=(f"This untimed step {said}. {advice}",))
