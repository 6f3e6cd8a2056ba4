"""The published figures and machine, from the output that was pasted with the commands."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from rockslab.engines.db_bench import output
from rockslab.engines.db_bench.benchmark import benchmark_named
from rockslab.engines.db_bench.workload import Turn
from rockslab.findings import Finding
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.importer.steps import Pasted
from rockslab.results.repeats import grouped, summaries

Result = dict[str, Any]
_BEGINS_OUTPUT = ("RocksDB:", "LevelDB:", "Keys:", "ERROR")


class Printed(NamedTuple):
    lines: list[int]
    result: Result


def with_figures(lines: Sequence[str], steps: Sequence[Pasted], notes: Notes) -> list[Pasted]:
    """A result belongs to the commands before it. Commands with no output between them get their results in turn."""
    steps = list(steps)
    for batch, printed in _batches(lines, steps):
        if len(batch) == 1 and "benchmarks" not in steps[batch[0]].flags:
            steps[batch[0]] = _with_default_benchmarks(steps[batch[0]], printed, notes)
        for name, results in grouped(printed, lambda entry: entry.result["benchmark"]).items():
            running = {at: steps[at] for at in batch if name in steps[at].workload.measured}
            for at, repeats in _share_out(name, results, running, notes):
                figures = _figures(name, repeats, steps[at], notes)
                steps[at] = replace(steps[at], published=steps[at].published | figures)
    return steps


def _batches(lines: Sequence[str], steps: Sequence[Pasted]) -> list[tuple[list[int], list[Printed]]]:
    """The places of the commands that have no output between them, with the results that follow those commands."""
    printed = _printed(lines)
    headers = [number for number, line in enumerate(lines, start=1) if line.startswith(_BEGINS_OUTPUT)]
    outputs = sorted([*headers, *(entry.lines[0] for entry in printed)])
    batches = list(grouped(range(len(steps)), lambda at: bisect_left(outputs, steps[at].call.ran_at)).values())
    starts = [steps[batch[0]].call.ran_at for batch in batches]
    # Results that stand before all commands are given to the first commands.
    by_batch = grouped(printed, lambda entry: max(0, bisect_left(starts, entry.lines[0] + 1) - 1))
    return [([at for at in batches[place] if not steps[at].is_added], results) for place, results in by_batch.items()]


def _printed(lines: Sequence[str]) -> list[Printed]:
    """Where some runs of `[Xn]` are missing, the last summary line replaces the runs and the earlier summaries."""
    printed: list[Printed] = []
    for number, result in output.numbered_results(lines):
        numbers, runs = [number], result.get("runs", 1)
        while (
            "summary" in result and printed and len(numbers) <= 2 * runs and _is_summed_up(printed[-1].result, result)
        ):
            numbers = printed.pop().lines + numbers
        printed.append(Printed(numbers, result))
    return printed


def _is_summed_up(earlier: Result, summary: Result) -> bool:
    is_same = earlier["benchmark"] == summary["benchmark"] and earlier.get("summary") != "MEDIAN"
    return is_same and earlier.get("runs", 0) < summary["runs"] + (summary["summary"] == "MEDIAN")


def _with_default_benchmarks(step: Pasted, printed: list[Printed], notes: Notes) -> Pasted:
    shown = ",".join(entry.result["benchmark"] for entry in printed)
    notes.add(ImportNote.DEFAULT_BENCHMARKS(benchmarks=shown), step.call.line)
    return replace(step, flags={"benchmarks": shown} | step.flags)


def _share_out(
    name: str, results: list[Printed], steps: dict[int, Pasted], notes: Notes
) -> Iterator[tuple[int, list[Printed]]]:
    """Each step's own results. Those that could be another command's are left out."""
    remaining = iter(results)
    counts = _counts_of_results(name, results, steps, notes)
    for at, count in counts.items():
        taken = list(islice(remaining, count))
        (turn,) = _turns_of(name, steps[at])
        warm_ups = []
        if len(taken) == count > 1:
            warm_ups = [entry for place, entry in enumerate(taken) if place % turn.runs < turn.warm_ups]
        _note(ImportNote.RESULT_OF_WARM_UP(benchmark=name), warm_ups, notes)
        if repeats := [entry for entry in taken if entry not in warm_ups]:
            yield at, repeats
    if counts:
        _note(ImportNote.RESULT_TOO_MANY(benchmark=name), list(remaining), notes)


def _counts_of_results(name: str, results: list[Printed], steps: dict[int, Pasted], notes: Notes) -> dict[int, int]:
    """How many of the results each step takes. Empty, with a note, if the results cannot be told apart."""
    if not steps:
        _note(ImportNote.RESULT_WITHOUT_COMMAND(benchmark=name), results, notes)
        return {}
    has_summaries = any("summary" in entry.result for entry in results)
    counts = {}
    for at, step in steps.items():
        turn, *further_turns = _turns_of(name, step)
        if further_turns:
            _note(ImportNote.RESULT_OF_SEVERAL_TURNS(benchmark=name), results, notes)
            return {}
        counts[at] = step.turns * (1 if has_summaries else turn.runs)
    if len(steps) > 1 and len(results) == 1:
        _note(ImportNote.RESULT_GIVEN_TO_LAST(benchmark=name), results, notes)
        return {max(steps): counts[max(steps)]}
    if len(steps) > 1 and len(results) != sum(counts.values()):
        _note(ImportNote.RESULT_OF_SEVERAL_COMMANDS(benchmark=name), results, notes)
        return {}
    return counts


def _turns_of(name: str, step: Pasted) -> list[Turn]:
    return [turn for turn in step.workload.turns if turn.benchmark.benchmark == name]


def _note(note: Finding, results: Sequence[Printed], notes: Notes) -> None:
    for entry in results:
        notes.add(note, *entry.lines)


def _figures(name: str, repeats: list[Printed], step: Pasted, notes: Notes) -> dict[str, float]:
    prefix = f"{name}." if len(set(step.workload.measured)) > 1 else ""
    tables = [_metrics(entry.result) for entry in repeats]
    if sum(len(entry.lines) for entry in repeats) > 1:
        _note(ImportNote.RESULTS_ARE_REPEATS(benchmark=name), repeats, notes)
    figures = summaries(tables)
    return {prefix + metric: round(figures[metric], 6) for metric in tables[0]}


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
    facts: dict[str, str] = {}
    for line in lines:
        if not line.startswith(("RocksDB", "LevelDB", "CPU")):
            continue
        for pattern in patterns:
            if match := pattern.match(line):
                for name, text in match.groupdict().items():
                    facts.setdefault(name, " ".join(text.split()))
    return facts
