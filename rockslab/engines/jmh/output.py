"""Read what JMH writes: its JSON, and the table that ends its text output."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rockslab.engines.pasted import clean_lines
from rockslab.errors import LabError
from rockslab.text import open_text

_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "hr": 3600.0, "day": 86400.0}
_MOST_CHARACTERS = 64 << 20
_ALLOCATION = "gc.alloc.rate.norm"
_HEADER = re.compile(r"\bBenchmark +((?:\(\w+\) +)*)Mode +(?:Cnt|Samples) +Score\b")
# JMH prints in the user's locale, and its ± and ≈ suffer on the way through consoles and mail.
_NUMBER = r"\d+[.,]\d+"
_FIGURES = re.compile(
    rf" (?P<mode>thrpt|avgt|sample|ss) +(?:(?P<samples>\d+) +)?(?:(?P<score>{_NUMBER})|[^\s\d]+ (?:0|10\S+))"
    rf"(?: +(?:[^\s\d]+ *)?(?P<error>{_NUMBER}|NaN))? +(?P<unit>\S+)$"
)


@dataclass(frozen=True)
class Score:
    """One method with one set of parameters. `error` is half of JMH's 99.9% interval, in `unit`."""

    benchmark: str
    params: Mapping[str, str]
    mode: str
    score: float
    unit: str
    error: float | None = None
    samples: int | None = None
    forks: tuple[tuple[float, ...], ...] = ()
    secondary: Mapping[str, float] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.benchmark.rpartition(".")[2]

    @property
    def allocated_bytes_per_op(self) -> float | None:
        return self.secondary.get(_ALLOCATION)

    def plain(self) -> dict[str, Any]:
        """What `rockslab parse` prints. An operation is a call; a batch's keys are counted beside it."""
        work, _, per = self.unit.partition("/")
        figures: dict[str, float | None] = {}
        if work == "ops" and per in _SECONDS:
            figures["ops_per_sec"] = self.score / _SECONDS[per]
            figures["ops_per_sec_error"] = None if self.error is None else self.error / _SECONDS[per]
            if self.params.get("multiGetSize", "").isdecimal():
                figures["keys_per_sec"] = self.score / _SECONDS[per] * int(self.params["multiGetSize"])
        elif per == "op" and work in _SECONDS:
            micros = _SECONDS[work] * 1e6
            figures["micros_per_op"] = self.score * micros
            figures["micros_per_op_error"] = None if self.error is None else self.error * micros
            figures["p99_us"] = self.secondary["p0.99"] * micros if "p0.99" in self.secondary else None
        figures |= {"samples": self.samples, "allocated_bytes_per_op": self.allocated_bytes_per_op}
        known = {name: value for name, value in figures.items() if value is not None}
        return {"benchmark": self.benchmark, "mode": self.mode, "params": dict(self.params)} | known


def read_file(path: Path) -> list[Score]:
    """Nothing, for another program's output."""
    with open_text(path) as file:
        start = file.read(4096)
        if re.match(r'\s*\[\s*\{\s*"(jmhVersion|benchmark)"', start) and re.search(r'"(jmhVersion|forks)"', start):
            text = start + file.read(_MOST_CHARACTERS)
            if file.read(1):
                raise LabError(f"There is over {_MOST_CHARACTERS >> 20} MiB of JMH's JSON, the limit. Split the file.")
            return read_json(text)
    return list(_read_tables(clean_lines(path)))


def _short(benchmark: str) -> str:
    """Class and method, as in JMH's table, so that both forms of one result carry one name."""
    return ".".join(benchmark.split(".")[-2:])


def _finite(value: object) -> float | None:
    """JMH writes the string "NaN" where too few iterations give no error."""
    number = float(str(value).replace(",", "."))
    return number if math.isfinite(number) else None


def read_json(text: str) -> list[Score]:
    """JMH leaves its file empty when a benchmark fails."""
    try:
        return [_from_json(entry) for entry in json.loads(text.strip() or "[]")]
    except json.JSONDecodeError as error:
        raise LabError(
            f"JMH's JSON breaks off at line {error.lineno}. JMH was stopped while it wrote, or the file was cut."
        ) from None
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise LabError(f"This is not JSON as JMH's `-rf json` writes it ({error!r:.80}).") from None


def _from_json(entry: Mapping[str, Any]) -> Score:
    metric = entry["primaryMetric"]
    score = _finite(metric["score"])
    if score is None:
        raise ValueError(f"{entry['benchmark']} has no score")
    forks = tuple(tuple(float(value) for value in fork) for fork in metric.get("rawData", ()))
    secondary = {name.lstrip("·"): _finite(other["score"]) for name, other in entry.get("secondaryMetrics", {}).items()}
    return Score(
        benchmark=_short(entry["benchmark"]),
        params={name: str(value) for name, value in entry.get("params", {}).items()},
        mode=str(entry["mode"]),
        score=score,
        unit=str(metric["scoreUnit"]),
        error=_finite(metric.get("scoreError", "NaN")),
        samples=sum(map(len, forks)) or None,
        forks=forks,
        secondary={name: value for name, value in secondary.items() if value is not None},
    )


def _read_tables(lines: Iterable[str]) -> Iterator[Score]:
    """Columns are counted from the right, so whatever a log or a mail puts before a line does no harm."""
    named: list[str] | None = None
    current: Score | None = None
    for number, line in enumerate(lines, start=1):
        if header := _HEADER.search(line):
            named = re.findall(r"\w+", header[1])
        elif figures := _FIGURES.search(" ".join(line.split())):
            words = figures.string[: figures.start()].split()
            columns = _numbered_columns(words) if named is None else named
            if columns is None:
                continue
            words = words[-len(columns) - 1 :]
            if len(words) <= len(columns) or not re.match(r"[^\W\d]", words[0]):
                raise LabError(f"Line {number} does not fit the columns of its table. Give JMH's JSON (`-rf json`).")
            name, _, metric = words[0].partition(":")
            if metric and current and figures["score"]:
                # Old releases repeat the method's name before a percentile: `get:get·p0.99`.
                more = {metric.rpartition("·")[2]: float(figures["score"].replace(",", "."))}
                current = replace(current, secondary={**current.secondary, **more})
            elif not metric:
                if current:
                    yield current
                current = _from_row(number, name, dict(zip(columns, words[1:], strict=True)), figures)
    if current:
        yield current


def _numbered_columns(words: list[str]) -> list[str] | None:
    """Without the header, the parameters are the words after `Class.method`. None if no word has that form."""
    starts = [at for at, word in enumerate(words) if re.fullmatch(r"(?:\w+\.)*[A-Z]\w*\.\w+(?::\S+)?", word)]
    return [f"param{place}" for place in range(1, len(words) - starts[0])] if starts else None


def _from_row(number: int, name: str, params: Mapping[str, str], figures: re.Match[str]) -> Score:
    if not figures["score"]:
        raise LabError(f"Line {number} gives only the magnitude of its score. Give JMH's JSON (`-rf json`).")
    if figures["unit"].removeprefix("ops/").removesuffix("/op") not in _SECONDS or "/" not in figures["unit"]:
        raise LabError(f"Line {number} breaks off in its unit. Give the whole of JMH's output.")
    return Score(
        benchmark=_short(name),
        params={column: value for column, value in params.items() if value != "N/A"},
        mode=figures["mode"],
        score=float(figures["score"].replace(",", ".")),
        unit=figures["unit"],
        error=_finite(figures["error"] or "NaN"),
        samples=int(figures["samples"]) if figures["samples"] else None,
    )
