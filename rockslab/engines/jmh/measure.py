"""What a JMH step measured, and whether to believe it."""

import re
from statistics import fmean

from rockslab.engines.engine import Progress
from rockslab.engines.jmh.commands import RESULT
from rockslab.engines.jmh.output import Score, read_json
from rockslab.engines.raw import RawStep, Reading
from rockslab.errors import LabError

_LOADED = re.compile(r"rockslab: loaded RocksDB (\S+)")
_FAILURE = re.compile(r"(?m)^(?:[\w.]+\.)?(\w*(?:Exception|Error)\b.*|<forked VM failed.*|#  SIG\w+.*)")


def progress(stdout: str) -> Progress:
    percents = re.findall(r"# Run progress: (\d+\.\d+)%", stdout)
    rates = re.findall(r"(\d+\.\d+) ops/s\n", stdout)
    return Progress(float(percents[-1]) / 100 if percents else None, float(rates[-1]) if rates else None)


def readings(raw: RawStep) -> list[Reading]:
    expect, output = raw.command.expect, "".join([*raw.lines("stdout"), *raw.lines("stderr")])
    problems = [f"Java reported: {failure[1][:300]}"] if (failure := _FAILURE.search(output)) else []
    try:
        scores = read_json("".join(raw.lines(RESULT)))
    except LabError as error:
        scores, problems = [], [*problems, str(error)]
    if scores:
        problems += _wrong_library(output, expect["version"], expect["release"])

    found = []
    for method, params in expect["benchmarks"]:
        reading = Reading(benchmark=method, parameters=params, details={"version": expect["version"]})
        score = next((score for score in scores if (score.method, score.params) == (method, params)), None)
        if method in expect["absent"]:
            warning = f"{method} is absent from RocksJava {expect['version']}, so it was not timed."
            found.append(reading.but(details=reading.details | {"absent": True}, warnings=(warning,)))
        elif score is None:
            found.append(reading.but(problems=tuple(problems) or ("JMH gave no result for this method.",)))
        else:
            shortfall = _shortfall(score, expect["forks"], expect["iterations"])
            found.append(_with_figures(reading, score).but(problems=(*problems, *shortfall)))
    return found


def _wrong_library(output: str, version: str, release: str) -> list[str]:
    loaded = sorted(set(_LOADED.findall(output)))
    if loaded != [version]:
        return [f"The forks loaded RocksDB {' and '.join(loaded) or 'unknown'}, not the {version} that was built."]
    if "." in release and version.split(".")[:2] != release.split(".")[:2]:
        return [f"The library calls itself {version}, though {release} was asked for. Check your Maven mirror."]
    return []


def _shortfall(score: Score, forks: int, iterations: int) -> list[str]:
    if [len(fork) for fork in score.forks] != [iterations] * forks:
        return [f"JMH measured {score.samples or 0} iterations, not {iterations} in each of {forks} forks."]
    return [] if min(map(min, score.forks)) > 0 else ["An iteration finished no call."]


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
