"""Comparisons leave the warm-up out."""

import random
from types import SimpleNamespace

import pytest

from rockslab.engines.metrics import main_metric
from rockslab.engines.raw import Reading
from rockslab.engines.rocksdb.timing import Tick, with_throughput
from rockslab.results import steadiness
from tests.planning import planned


def judged(rates, seconds_each=1):
    """`rates` has one for each progress line."""
    ticks, done = [], 0
    for number, rate in enumerate(rates, start=1):
        done += round(rate * seconds_each)
        ticks.append(Tick(0, done, rate, number * seconds_each))
    reading = Reading(benchmark="readrandom", metrics={"ops_per_sec": sum(rates) / len(rates)})
    (series,) = planned("standard-readrandom", baseline=False)
    raw = SimpleNamespace(command=list(series.steps.values())[-1])
    return steadiness.judged(series, raw, with_throughput(reading, ticks)).metrics


def noisy(dice, rate, count):
    return [rate * dice.lognormvariate(0, 0.03) for _ in range(count)]


def test_a_planted_warm_up_is_left_out_of_the_figure_that_is_compared():
    dice = random.Random(1)
    metrics = judged(noisy(dice, 2000, 12) + noisy(dice, 10_000, 48))
    assert metrics["ops_per_sec"] == pytest.approx(8400, rel=0.02)
    assert metrics[main_metric("db_bench", metrics).name] == pytest.approx(10_000, rel=0.02)
    assert metrics["warm_up_seconds"] == pytest.approx(12, abs=3)


@pytest.mark.parametrize(("lines", "seconds_each"), [(60, 1), (10, 1), (4, 2)])
def test_a_steady_rate_seldom_gets_a_warm_up_however_few_its_progress_lines(lines, seconds_each):
    dice = random.Random(2)
    assert sum("warm_up_seconds" in judged(noisy(dice, 10_000, lines), seconds_each) for _ in range(40)) <= 2


@pytest.mark.parametrize(("memory_share", "seconds"), [("10%", 60), ("all", 20)])
def test_duration_auto_gives_threads_that_wait_for_a_drive_time_to_report(memory_share, seconds):
    series = planned("standard-readrandom", duration="auto", memory_share=memory_share, baseline=False)
    assert series[0].choice["duration"] == seconds
