"""The published figures and machine, from the output that was pasted with the commands."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from rockslab.engines.db_bench import output
from rockslab.engines.db_bench.benchmark import benchmark_named
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted
from rockslab.results.repeats import grouped

Result = dict[str, Any]
_BEGINS_OUTPUT = ("RocksDB:", "LevelDB:", "Keys:", "ERROR")


class Printed(NamedTuple):
    lines: list[int]
    result: Result


def with_figures(lines: Sequence[str], steps: Sequence[Pasted], notes: Notes) -> list[Pasted]:
    """A result belongs to the commands before it. Commands with no output between them get their results in turn."""
    printed, steps = _printed(lines), list(steps)
    headers = [number for number, line in enumerate(lines, start=1) if line.startswith(_BEGINS_OUTPUT)]
    outputs = sorted([*headers, *(found.lines[0] for found in printed)])
    batches = list(grouped(range(len(steps)), lambda at: bisect_left(outputs, steps[at].call.ran_at)).values())
    starts = [steps[batch[0]].call.ran_at for batch in batches]
    # Results that stand before all commands are given to the first commands.
    for place, own in grouped(printed, lambda found: max(0, bisect_left(starts, found.lines[0] + 1) - 1)).items():
        batch = [at for at in batches[place] if not steps[at].is_added]
        if len(batch) == 1 and "benchmarks" not in steps[batch[0]].flags:
            steps[batch[0]] = _with_default_benchmarks(steps[batch[0]], own, notes)
        for name, results in grouped(own, lambda found: found.result["benchmark"]).items():
            running = [at for at in batch if name in steps[at].workload.measured]
            for at, repeats in _share_out(name, results, {at: steps[at] for at in running}, notes):
                figures = _figures(name, repeats, steps[at], notes)
                steps[at] = replace(steps[at], published=steps[at].published | figures)
    return steps


def _printed(lines: Sequence[str]) -> list[Printed]:
    """Where some runs of `[Xn]` are missing, the last summary line replaces the runs and the earlier summaries."""
    found: list[Printed] = []
    for number, result in output.numbered_results(lines):
        numbers, runs = [number], result.get("runs", 1)
        while "summary" in result and found and len(numbers) <= 2 * runs and _is_summed_up(found[-1].result, result):
            numbers = found.pop().lines + numbers
        found.append(Printed(numbers, result))
    return found


def _is_summed_up(earlier: Result, summary: Result) -> bool:
    is_same = earlier["benchmark"] == summary["benchmark"] and earlier.get("summary") != "MEDIAN"
    return is_same and earlier.get("runs", 0) < summary["runs"] + (summary["summary"] == "MEDIAN")


def _with_default_benchmarks(step: Pasted, printed: list[Printed], notes: Notes) -> Pasted:
    shown = ",".join(found.result["benchmark"] for found in printed)
    notes.add(f"Without --benchmarks, db_bench began its default list. The output shows {shown}.", step.call.line)
    return replace(step, flags={"benchmarks": shown} | step.flags)


def _share_out(
    name: str, results: list[Printed], steps: dict[int, Pasted], notes: Notes
) -> Iterator[tuple[int, list[Printed]]]:
    """Each step's own results. Those that could be another command's are left out."""

    def leave_out(found: Sequence[Printed], reason: str) -> None:
        if found:
            notes.add(f"This result of {name} is left out: {reason}.", *(line for own in found for line in own.lines))

    has_summaries = any("summary" in found.result for found in results)
    turns = {
        at: [turn for turn in step.workload.turns if turn.benchmark.benchmark == name] for at, step in steps.items()
    }
    counts = {at: steps[at].turns * (1 if has_summaries else own[0].runs) for at, own in turns.items()}
    if not steps:
        return leave_out(results, "the commands before it do not run this benchmark")
    if any(len(own) > 1 for own in turns.values()):
        return leave_out(results, "the command runs it more than once, and a step holds one figure for it")
    if len(steps) > 1 and len(results) == 1:
        last = max(steps)
        notes.add(f"Several commands run {name}. This result is given to the last of them.", *results[0].lines)
        counts = {last: counts[last]}
    elif len(steps) > 1 and len(results) != sum(counts.values()):
        return leave_out(results, "several commands run it, and the results are not one for each")
    remaining = iter(results)
    for at, count in counts.items():
        own, turn = list(islice(remaining, count)), turns[at][0]
        warm_ups = [
            found for place, found in enumerate(own) if len(own) == count > 1 and place % turn.runs < turn.warm_ups
        ]
        leave_out(warm_ups, "it is a warm-up")
        if repeats := [found for found in own if found not in warm_ups]:
            yield at, repeats
    return leave_out(
        list(remaining), "its command already has a result, so this may be of another build or other flags"
    )


def _figures(name: str, repeats: list[Printed], step: Pasted, notes: Notes) -> dict[str, float]:
    prefix = f"{name}." if len(set(step.workload.measured)) > 1 else ""
    tables = [_metrics(found.result) for found in repeats]
    if len(numbers := [number for found in repeats for number in found.lines]) > 1:
        notes.add(f"These results of {name} are repeats of one command, and give one published figure.", *numbers)
    return {prefix + metric: median(table[metric] for table in tables if metric in table) for metric in tables[0]}


def _metrics(result: Result) -> dict[str, float]:
    """µs/op changed its meaning in 6.0, so it is taken only from LevelDB, which prints no rate."""
    if result["benchmark"] == "compact" and "micros_per_op" in result:
        return {"seconds": result.get("seconds", result["micros_per_op"] / 1e6)}
    names = (
        "ops_per_sec" if "ops_per_sec" in result else "micros_per_op",
        "mb_per_sec",
        "p50_us",
        "p99_us",
        "p99_9_us",
    )
    lookups = result.get("lookups", 0) - result.get("lookups_of_absent_keys", 0)
    # With `duration`, an update benchmark prints a setting in place of its count.
    is_count = lookups and benchmark_named(result["benchmark"]).hits != "updates"
    hits = {"hit_rate": round(result["found"] / lookups, 4)} if is_count else {}
    return {name: result[name] for name in names if name in result} | hits


def header(lines: Sequence[str]) -> dict[str, str]:
    """`program`, `version`, `threads` and `cpu`, as far as the output has them."""
    patterns = (
        re.compile(r"(?P<program>RocksDB|LevelDB): +version (?P<version>\d{1,3}(?:\.\d{1,3}){1,2})\s"),
        re.compile(r"CPU: +(?P<threads>[1-9]\d{0,4}) \* (?P<cpu>\S.{0,200})"),
    )
    matches = (
        pattern.match(line) for line in lines if line.startswith(("RocksDB", "LevelDB", "CPU")) for pattern in patterns
    )
    found: dict[str, str] = {}
    for match in filter(None, matches):
        found = {name: " ".join(text.split()) for name, text in match.groupdict().items()} | found
    return found
