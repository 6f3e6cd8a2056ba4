"""What a run's own summary and report compare."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.metrics import headline
from rockslab.analysis.comparison.model import Comparison, Question
from rockslab.diagnosis.model import PHRASES
from rockslab.diagnosis.wording import of_repeats
from rockslab.engines import engine_named
from rockslab.phrases import counted, listed
from rockslab.report.comparison_tables import outliers_by_host
from rockslab.report.figures import namer
from rockslab.report.table import number
from rockslab.results.digest import digest_of, read_digest
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats, typical
from rockslab.results.store import RunFolder

_MOST_HOSTS_IN_FULL = 4


def is_fleet(results: Results) -> bool:
    """Too many hosts for a row each: the comparison stands in place of the views."""
    return len(results.hosts) > _MOST_HOSTS_IN_FULL


def own_comparison(results: Results) -> Comparison | None:
    """None where one host measured each step once, on one build and with one setting."""
    request = results.run.request
    one_build = all(
        len(request.pins[name]) == 1 or engine_named(scenario.engine).compares_builds
        for name, scenario in request.scenarios.items()
    )
    points = {(found.scenario, found.step, *found.point.items()) for found in results.measurements}
    one_setting = len(points) == len({point[:2] for point in points})
    one_repeat = all(measurement.repeat == 1 for measurement in results.measurements)
    if len(results.hosts) == 1 and one_build and one_setting and one_repeat:
        return None
    # Without a host's plan, only the stored digest tells which work it did.
    has_no_plan = any(host.from_stored and not host.record for host in results.hosts)
    digest = read_digest(RunFolder(results.path)) if results.path and has_no_plan else digest_of(results)
    comparison = compare([digest], Question())
    if is_fleet(results):
        return comparison
    # The views show the published figures.
    return comparison._replace(rankings=[ranking._replace(published=None) for ranking in comparison.rankings])


_UNITS = {
    "ops_per_sec": "ops/s",
    "iops": "IOPS",
    "mb_per_sec": "MB/s",
    "seconds": "s",
    "operations_done": "operations by the time limit",
    "highest_ops_per_sec_within_limit": "ops/s within the p99 limit",
    "read_response_p99_us": "µs read p99",
    "write_response_p99_us": "µs write p99",
}


class Headline(NamedTuple):
    name: str
    metric: str
    value: float
    limited_by: str = ""
    """A phrase, or empty if the limiter is not known."""
    evidence: str = ""
    of_published: float | None = None
    """The ratio to the published figure, if the two are comparable."""

    @property
    def figure(self) -> str:
        return f"{number(self.value)} {unit_of(self.metric)}"


def unit_of(metric: str) -> str:
    return _UNITS.get(metric, metric)


def limiter_phrase(limiter: str) -> str:
    return next((phrase for name, phrase in PHRASES.items() if name == limiter != "unknown"), "")


def result_names(groups: Sequence[Sequence[Measurement]]) -> list[str]:
    """A name for each group of repeats. Results of one step also get the parameters that differ between them."""
    firsts = [group[0] for group in groups]
    names = list(map(namer(firsts, "scenario"), firsts))
    alike = grouped(range(len(firsts)), names.__getitem__)
    for name, places in alike.items():
        for place in places:
            others = [firsts[other].parameters for other in places]
            own = firsts[place].parameters.items()
            differing = [f"{key}={value}" for key, value in own if any(found.get(key) != value for found in others)]
            names[place] = " · ".join([name, *differing])
    return names


def of_measurements(measurements: Sequence[Measurement]) -> list[Headline]:
    """Each figure is the median of the valid repeats, as in the views' tables."""
    groups = repeats(measurement for measurement in measurements if measurement.valid)
    found = []
    for name, group in zip(result_names(groups), groups, strict=True):
        if (metric := headline(group[0].metrics)) and (value := typical(group, metric)) is not None:
            diagnosis = of_repeats(measurement.diagnosis for measurement in group)
            evidence = "".join(diagnosis.evidence[:1])
            published = group[0].published.get(metric) if all(repeat.comparable for repeat in group) else None
            ratio = value / published if published else None
            found.append(Headline(name, metric, value, limiter_phrase(diagnosis.limited_by), evidence, ratio))
    return found


def of_rankings(comparison: Comparison) -> list[Headline]:
    """For a comparison without an answer, in which each ranking has a single group."""
    return [
        Headline(ranking.title, ranking.metric, group.estimate or group.median, limiter_phrase(group.limited_by))
        for ranking in comparison.rankings
        for group in ranking.groups[:1]
    ]


def in_words(headlines: Sequence[Headline]) -> list[str]:
    if len(headlines) == 1:
        (only,) = headlines
        limited = f", limited by {only.limited_by}" if only.limited_by else ""
        return list(filter(None, [f"{only.name} gave {only.figure}{limited}.", only.evidence, _published(headlines)]))
    return list(filter(None, [_figures(headlines), _limiters(headlines), _published(headlines)])) if headlines else []


def _published(headlines: Sequence[Headline]) -> str:
    ratios = sorted(found.of_published for found in headlines if found.of_published)
    if not ratios:
        return ""
    if len(ratios) == 1:
        return (
            f"{next(found.name for found in headlines if found.of_published)} is {ratios[0]:.2f}× the published figure."
        )
    return f"The {len(ratios):,} comparable results are {ratios[0]:.2f}× to {ratios[-1]:.2f}× the published figures."


def _figures(headlines: Sequence[Headline]) -> str:
    alike = max(grouped(headlines, lambda found: found.metric).values(), key=len)
    if len(headlines) == 2 or len(alike) == 1:
        return ", and ".join(f"{found.name} gave {found.figure}" for found in headlines[:2]) + "."
    low, *_, high = sorted(alike, key=lambda found: found.value)
    subject = f"The {len(alike):,}" if len(alike) == len(headlines) else f"{len(alike):,} of the {len(headlines):,}"
    return f"{subject} results range from {low.figure} ({low.name}) to {high.figure} ({high.name})."


def _limiters(headlines: Sequence[Headline]) -> str:
    counts = Counter(found.limited_by for found in headlines if found.limited_by).most_common()
    if not counts:
        return ""
    if counts[0][1] == len(headlines):
        return f"{'Both' if len(headlines) == 2 else 'All'} are limited by {counts[0][0]}."

    def where(phrase: str, count: int) -> str:
        only = next(found.name for found in headlines if found.limited_by == phrase)
        return f"{phrase or 'unknown'} in {only if count == 1 else f'{count:,} results'}"

    unknown = sum(not found.limited_by for found in headlines)
    *most, last = [where(*pair) for pair in [*counts, ("", unknown)] if pair[1]]
    return f"The limiter is {', '.join(most)}, and {last}."


class Opening(NamedTuple):
    sentences: list[str]
    caveats: list[str]
    failures: list[str]
    """If there are any, the page does not show the run as a success."""
    headlines: list[Headline]
    """The figures behind the sentences, where no sides are compared."""


def of_comparison(comparison: Comparison) -> Opening:
    troubled = [name for name, host in comparison.hosts.items() if host.troubles]
    failures = [f"Results of {listed(troubled)} are missing or invalid."] if troubled else []
    odd = list(outliers_by_host(comparison))
    among = (
        f"Of the {len(comparison.hosts):,} hosts, {len(odd):,} {'is an outlier' if len(odd) == 1 else 'are outliers'}"
    )
    outliers = [f"{among}: {listed(odd)}."] if odd else []
    if answer := comparison.answer:
        return Opening(answer.sentences, [*answer.caveats, *outliers], failures, [])
    found = of_rankings(comparison)
    hosts = {name for ranking in comparison.rankings for group in ranking.groups for name in group.hosts}
    caveats = [f"Each figure is the geometric mean over {counted(len(hosts), 'host')}."] if len(hosts) > 1 else []
    return Opening([*in_words(found), *outliers], caveats, failures, found)


def of_run(results: Results, comparison: Comparison | None) -> Opening:
    if comparison and (comparison.answer or is_fleet(results)):
        opening = of_comparison(comparison)
    else:
        found = of_measurements(results.measurements)
        repeated = any(measurement.repeat > 1 for measurement in results.measurements)
        caveats = ["Each figure is the median of the valid repeats."] if repeated and found else []
        opening = Opening(in_words(found), caveats, [], found)
    has_result = any(measurement.valid for measurement in results.measurements)
    sentences = opening.sentences if has_result else ["This run has no valid result."]
    return opening._replace(sentences=sentences, failures=list(_failures(results)))


def _failures(results: Results) -> Iterator[str]:
    """Only the counts. The remarks give each cause."""
    measurements, hosts = results.measurements, results.hosts
    if missed := {(found.host, found.scenario, found.step) for found in measurements if found.misses}:
        yield f"Your thresholds are not met in {counted(len(missed), 'step')}."
    if invalid := sum(not measurement.valid for measurement in measurements):
        verb = "is" if invalid == 1 else "are"
        yield f"{invalid:,} of {counted(len(measurements), 'measurement')} {verb} invalid, and {verb} left out."
    unfinished = [host.name for host in hosts if host.trouble]
    if results.state == "running":
        yield "The run has not finished yet."
    elif unfinished:
        yield f"{len(unfinished):,} of {len(hosts):,} hosts did not finish." if hosts[1:] else "The run did not finish."
    if any(host.damage for host in hosts):
        yield "Some raw files are damaged."
