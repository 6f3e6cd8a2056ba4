"""What a JMH step measured, and whether to believe it."""

import re
from statistics import fmean
from typing import Any

from rockslab.engines.abilities import Progress
from rockslab.engines.jmh.commands import RESULT
from rockslab.engines.jmh.output import Score, read_json
from rockslab.engines.raw import RawStep, Reading
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.problems import Problem
from rockslab.findings.warnings import Warn

_LOADED = re.compile(r"rockslab: loaded RocksDB (\S+)")
_FAILURE = re.compile(r"(?m)^(?:[\w.]+\.)?(\w*(?:Exception|Error)\b.*|<forked VM failed.*|#  SIG\w+.*)")


def progress(stdout: str) -> Progress:
    percents = re.findall(r"# Run progress: (\d+\.\d+)%", stdout)
    rates = re.findall(r"(\d+\.\d+) ops/s\n", stdout)
    return Progress(float(percents[-1]) / 100 if percents else None, float(rates[-1]) if rates else None)


def readings(raw: RawStep) -> list[Reading]:
    expect, output = raw.command.expect, "".join([*raw.lines("stdout"), *raw.lines("stderr")])
    problems = []
    if failure := _FAILURE.search(output):
        problems.append(Problem.JAVA_FAILED(output=failure[1][:300]))
    try:
        scores = read_json("".join(raw.lines(RESULT)))
    except LabError as error:
        scores = []
        problems.append(Problem.UNREADABLE_OUTPUT(error=str(error)))
    if scores:
        problems += _wrong_library(output, expect["version"], expect["release"])
    return [_reading(method, params, scores, problems, expect) for method, params in expect["benchmarks"]]


def _reading(
    method: str, params: dict[str, str], scores: list[Score], problems: list[Finding], expect: dict[str, Any]
) -> Reading:
    """`problems` are those of the whole step."""
    reading = Reading(benchmark=method, parameters=params, details={"version": expect["version"]})
    if method in expect["absent"]:
        absent = Warn.METHOD_ABSENT(method=method, version=expect["version"])
        return reading.with_findings([absent]).but(details=reading.details | {"absent": True})
    for score in scores:
        if (score.method, score.params) == (method, params):
            shortfall = _shortfall(score, expect["forks"], expect["iterations"])
            return _with_figures(reading, score).with_findings([*problems, *shortfall])
    return reading.with_findings(problems or [Problem.METHOD_MISSING()])


def _wrong_library(output: str, version: str, release: str) -> list[Finding]:
    loaded = sorted(set(_LOADED.findall(output)))
    if loaded != [version]:
        return [Problem.OTHER_LIBRARY_LOADED(loaded=" and ".join(loaded) or "unknown", built=version)]
    if "." in release and version.split(".")[:2] != release.split(".")[:2]:
        return [Problem.OTHER_LIBRARY_VERSION(version=version, release=release)]
    return []


def _shortfall(score: Score, forks: int, iterations: int) -> list[Finding]:
    if [len(fork) for fork in score.forks] != [iterations] * forks:
        return [Problem.ITERATIONS_MISSING(measured=score.samples or 0, iterations=iterations, forks=forks)]
    return [] if min(map(min, score.forks)) > 0 else [Problem.ITERATION_EMPTY()]


def _with_figures(reading: Reading, score: Score) -> Reading:
    figures = score.plain()
    keys_per_sec = figures.get("keys_per_sec", score.score)
    metrics = {
        "ops_per_sec": score.score,
        "keys_per_sec": keys_per_sec,
        "mb_per_sec": keys_per_sec * int(score.params["valueSize"]) / 2**20,
    }
    if score.allocated_bytes_per_op is not None:
        metrics["allocated_bytes_per_op"] = score.allocated_bytes_per_op
    details = {"fork_ops_per_sec": [fmean(fork) for fork in score.forks if fork], "jmh_error": score.error}
    return reading.but(metrics=metrics, details=reading.details | details)
