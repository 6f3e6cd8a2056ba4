"""The published figures and machine, from the output that was pasted with the commands."""

import re
from collections.abc import Sequence
from statistics import median
from typing import Any

from rockslab.engines.db_bench import output
from rockslab.engines.db_bench.benchmark import benchmark_named
from rockslab.importer.steps import Pasted
from rockslab.importer.words import EACH

Result = dict[str, Any]


def of_steps(lines: Sequence[str], steps: Sequence[Pasted], notes: list[str]) -> list[dict[str, float]]:
    """A result belongs to the nearest command before it that runs its benchmark, or in turn to those that lack one."""
    found: list[dict[str, list[Result]]] = [{} for _ in steps]
    starts = [0, *(step.line - 1 for step in steps), len(lines)]
    for before, start in enumerate(starts[:-1]):
        for result in output.results(lines[start : starts[before + 1]]):
            name = result["benchmark"]
            running = [at for at, step in enumerate(steps) if name in step.workload.measured]
            earlier = [at for at in running if at < before] or running
            lacking = [at for at in earlier if name not in found[at]]
            # Commands that stand together are answered in their order.
            together = [at for at in lacking if not any(found[later] for later in range(at + 1, before))]
            if not running:
                notes.append(f"No command runs {name}, so its result is left out.")
            elif not any(EACH in value for value in steps[earlier[-1]].flags.values()):
                found[_owner(together, earlier, lines, steps)].setdefault(name, []).append(result)
            else:
                notes.append("The results of a loop are left out: they do not say which value each belongs to.")
    return [_figures(results, step, notes) for results, step in zip(found, steps, strict=True)]


def _owner(lacking: list[int], earlier: list[int], lines: Sequence[str], steps: Sequence[Pasted]) -> int:
    """One that printed a header of its own and no result has failed, and claims no later one."""
    return next((at for at in lacking if at == earlier[-1] or not _ran(at, lines, steps)), earlier[-1])


def _ran(at: int, lines: Sequence[str], steps: Sequence[Pasted]) -> bool:
    end = steps[at + 1].line - 1 if at + 1 < len(steps) else len(lines)
    return any(line.startswith(("RocksDB:", "LevelDB:", "Keys:", "ERROR")) for line in lines[steps[at].line : end])


def _figures(results: dict[str, list[Result]], step: Pasted, notes: list[str]) -> dict[str, float]:
    figures: dict[str, float] = {}
    for benchmark, repeats in results.items():
        prefix = f"{benchmark}." if len(set(step.workload.measured)) > 1 else ""
        tables = list(map(_metrics, repeats))
        figures |= {prefix + name: median(table[name] for table in tables if name in table) for name in tables[0]}
        if len(repeats) > 1:
            notes.append(f"{benchmark} has {len(repeats)} results. Their median is the published figure.")
    return figures


def _metrics(result: Result) -> dict[str, float]:
    """µs/op changed its meaning in 6.0, so it is taken only from LevelDB, which prints no rate."""
    if result["benchmark"] == "compact":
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
