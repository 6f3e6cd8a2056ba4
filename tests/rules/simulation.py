"""Runs with `precision`, in which only the rates are generated. The plan, the rule and the comparison are real."""

import random
from collections import Counter
from functools import cache
from math import exp, log

from rockslab.analysis.comparison import statistics
from rockslab.host.rules import Rulebook
from rockslab.plan.looks import significance_level
from rockslab.plan.planner import make_plan
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.request.settings import Settings
from rockslab.results.digest import Digest, Entry, HostDigest
from tests.comparison.digests import CASE, WORK, ask
from tests.planning import host

PRECISION = 0.02
SCENARIOS = ("standard-readrandom", "standard-fwdrange", "standard-revrange")
# The deciles of the noise in 490 published sets of RocksDB runs, whose median is 0.9% and whose p90 is 4%.
USUAL_NOISES = (0.0013, 0.0027, 0.0041, 0.0058, 0.0078, 0.0104, 0.014, 0.0197, 0.03, 0.06)


def normal(dice, sigma):
    while True:
        yield dice.gauss(0, sigma)


def skewed(dice, sigma):
    """Other work on a host can only slow a step."""
    while True:
        yield sigma * (1 - dice.expovariate(1))


def drifting(dice, sigma):
    """The host's speed wanders, and it also rises or falls by a tenth of the noise with each step."""
    level, slope = 0.0, dice.choice((-0.1, 0.1)) * sigma
    while True:
        level += slope + dice.gauss(0, sigma / 4)
        yield level + dice.gauss(0, sigma)


def with_outliers(dice, sigma):
    """One step in twenty loses 10% to 50%."""
    while True:
        yield dice.gauss(0, sigma) + (log(dice.uniform(0.5, 0.9)) if dice.random() < 0.05 else 0)


NOISES = {"normal": normal, "skewed": skewed, "drift": drifting, "outliers": with_outliers}


@cache
def plan_of(**variables):
    request = make_request(Settings.read({"baseline": False} | variables, "Variables"))
    return make_plan("run", request, size_request(request, [host()]), host(), builds={})


def ledger_of(plan):
    rules = [rule.plain() | {"number": number} for number, rule in enumerate(plan.rules)]
    rows = [
        {name: getattr(series, name) for name in ("name", "work", "build", "repeat", "choice", "trial")}
        | {"ended": False, "seconds": 0, "readings": {}}
        for series in plan.series
    ]
    return Rulebook(rules, rows)


def play(plan, reading_of, seconds_of=lambda series: 1):
    """Work through a plan as the runner does. Return the series that ran, and the decisions."""
    ledger, ran, clock = ledger_of(plan), [], 0
    decisions = [decision for _, decision in ledger.decisions()]
    for series in plan.series:
        if series.name not in ledger.left_out:
            if series.modelled_on:
                series = _as_chosen(plan, series, ledger)
            ran.append(series)
            clock += seconds_of(series)
            reading = reading_of(series)
            ledger.record(series.name, seconds_of(series), {"run": {"trend": None} | reading} if reading else {})
            decisions += [decision for _, decision in ledger.decisions(clock)]
    return ran, decisions


def _as_chosen(plan, later, ledger):
    candidates = {series.name: series for series in plan.series if series.is_candidate}
    (chosen,) = (
        series
        for name, series in candidates.items()
        if name not in ledger.left_out and (series.work, series.build) == (later.work, later.build)
    )
    return later.with_choice_of(chosen, candidates[later.modelled_on])


def _rates(plan, noise, changes):
    """By work and build. `changes` has the true ratio of each build but the first."""
    ratios = dict(zip(dict.fromkeys(series.build for series in plan.series), (1, *changes), strict=True))
    rates = {}

    def reading_of(series):
        rate = ratios[series.build] * exp(next(noise))
        rates.setdefault((series.work, series.build), []).append(rate)
        return {"rates": [rate]}

    return rates, play(plan, reading_of)[1]


def _verdicts(rates):
    cases = [(CASE._replace(scenario=f"scenario{work}"), {}) for work in sorted({work for work, _ in rates})]
    works = {build: WORK._replace(build_title=build, build={"commit": build}) for _, build in rates}
    entries = [
        Entry(work, build, repeat, {"ops_per_sec": rate}, (), (), False)
        for (work, build), found in rates.items()
        for repeat, rate in enumerate(found, start=1)
    ]
    digest = Digest("run", cases, works, {"host": HostDigest({}, None, entries)}, {})
    rankings = ask(digest._replace(precision=PRECISION, alpha=significance_level(Settings(precision="2%")))).rankings
    return [[group.contrast.verdict for group in ranking.groups if group.contrast] for ranking in rankings]


def ab_runs(trials, noise, sigma, ratio, scenarios=1, builds=2):
    """Counts of runs: with a false verdict, with no verdict, and in which the runner and the comparison disagree."""
    releases = ",".join(["7.8.3", "8.11.5", "9.10.0"][:builds])
    plan = plan_of(scenarios=",".join(SCENARIOS[:scenarios]), rocksdb=releases, precision="2%")
    false = {"slower"} if ratio >= 1 else set()
    false |= {"faster"} if ratio <= 1 else set()
    false |= {"equal within 2%"} if abs(log(ratio)) > log(1 + PRECISION) else set()
    dice, counts = random.Random(f"{noise} {sigma} {ratio}"), Counter()
    for _ in range(trials):
        rates, decisions = _rates(plan, NOISES[noise](dice, sigma), [ratio] * (builds - 1))
        verdicts = _verdicts(rates)
        undecided = sum("cannot tell" in found for found in verdicts)
        counts["false"] += any(false.intersection(found) for found in verdicts)
        counts["undecided"] += bool(undecided)
        counts["disagree"] += undecided != sum(decision.falls_short for decision in decisions)
        counts["repeats"] += sum(map(len, rates.values())) / len(rates)
    return counts


def _level(rates):
    return statistics.level({place: [rate] for place, rate in enumerate(rates)})


def single_runs(trials, noise, sigma, **variables):
    """Counts of runs: that reached the precision, and that said so of a figure which is further from the truth."""
    plan = plan_of(scenarios=SCENARIOS[0], precision="2%", **variables)
    dice, counts = random.Random(f"{noise} {sigma}"), Counter()
    many = NOISES[noise](dice, sigma)
    truth = _level([exp(next(many)) for _ in range(5000)]).centre
    for _ in range(trials):
        rates, (decision,) = _rates(plan, NOISES[noise](dice, sigma), [])
        (found,) = rates.values()
        counts["reached"] += not decision.falls_short
        counts["false"] += not decision.falls_short and abs(_level(found).centre - truth) > log(1 + PRECISION)
        counts["repeats"] += len(found)
    return counts


def _fixed_repeats(trials, noise, sigma, reached):
    """The fewest with which a plain 95% interval is within the precision as often as `precision` reached it."""
    source = NOISES[noise](random.Random(1), sigma)
    runs = [[exp(next(source)) for _ in range(200)] for _ in range(trials)]

    def is_precise(rates):
        low, high = _level(rates).interval()
        return high / low <= (1 + PRECISION) ** 2

    return next(count for count in range(2, 201) if sum(is_precise(rates[:count]) for rates in runs) >= reached)


def share_of_fixed(trials, noise, sigmas):
    """The measurements of `precision` on a mix of scenarios, as a share of those of an equally precise `repeats`."""
    found = {sigma: single_runs(trials, noise, sigma, repeats=160) for sigma in sigmas}
    # The fixed count need only succeed nine times in ten, even where `precision` always did.
    fixed = _fixed_repeats(trials, noise, max(sigmas), min(found[max(sigmas)]["reached"], 0.9 * trials))
    return sum(counts["repeats"] for counts in found.values()) / trials / (fixed * len(sigmas))
