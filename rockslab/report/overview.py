"""What a summary and a page open with: the answer or the main figures, and what went wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.model import Comparison, Question
from rockslab.analysis.comparison.purchases import COLUMNS
from rockslab.diagnosis.model import PHRASES, of_repeats
from rockslab.engines import engine_named
from rockslab.engines.metrics import metric_named
from rockslab.findings.analysis import Compared
from rockslab.metrics import MB_PER_SEC, OPS_PER_SEC, RATES, Metric
from rockslab.phrases import at_most, counted, listed
from rockslab.report.comparison_tables import outliers_by_host
from rockslab.report.figures import namer
from rockslab.results.digest import digest_of, read_digest
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figure_of, grouped, main_metric_of, repeats
from rockslab.results.store import RunFolder

_MOST_HOSTS_IN_FULL = 4


def is_fleet(results: Results) -> bool:
    """Too many hosts for a row each: the comparison stands in place of the views."""
    return len(results.hosts) > _MOST_HOSTS_IN_FULL


def repeats_a_published_change(results: Results) -> bool:
    """The engine's own view sets the builds of one host beside each other, and beside the published ratio."""
    engines = {scenario.engine for scenario in results.run.request.scenarios.values()}
    return len(results.hosts) == 1 and all(engine_named(engine).compares_builds for engine in engines)


def own_comparison(results: Results) -> Comparison | None:
    """None where one host measured each step once, on one build and with one setting."""
    request = results.run.request
    one_build = all(
        len(request.pins[name]) == 1 or engine_named(scenario.engine).compares_builds
        for name, scenario in request.scenarios.items()
    )
    points = {(each.scenario, each.step, *each.point.items()) for each in results.measurements}
    one_setting = len(points) == len({point[:2] for point in points})
    one_repeat = all(measurement.repeat == 1 for measurement in results.measurements)
    is_for_buying = any(name in COLUMNS for name in request.scenarios)
    if len(results.hosts) == 1 and not is_for_buying and one_build and one_setting and one_repeat:
        return None
    # Without a host's plan, only the stored digest tells which work it did.
    has_no_plan = any(host.from_stored and not host.record for host in results.hosts)
    digest = read_digest(RunFolder(results.path)) if results.path and has_no_plan else digest_of(results)
    comparison = compare([digest], Question())
    if is_fleet(results):
        return comparison
    # The views show the published figures.
    return comparison._replace(rankings=[ranking._replace(published=None) for ranking in comparison.rankings])


class BesidePublished(NamedTuple):
    """Our figure in the metric that was published, such as the program's own rate."""

    metric: str
    ours: float
    theirs: float
    is_comparable: bool

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs


class Headline(NamedTuple):
    name: str
    metric: str
    value: float
    limited_by: str = ""
    """A phrase, or empty if the limiter is not known."""
    evidence: str = ""
    published: BesidePublished | None = None

    @property
    def figure(self) -> str:
        return figure_in_words(self.metric, self.value)


def figure_in_words(name: str, value: float) -> str:
    metric = metric_named(name)
    return f"{metric.show_alone(value)} {metric.words}".strip()


def limiter_phrase(limiter: str) -> str:
    phrases = {str(name): phrase for name, phrase in PHRASES.items()}
    return "" if limiter == "unknown" else phrases.get(limiter, "")


def result_names(groups: Sequence[Sequence[Measurement]]) -> list[str]:
    """A name for each group of repeats. Results of one step also get the parameters that differ between them."""
    firsts = [group[0] for group in groups]
    names = list(map(namer(firsts, "scenario"), firsts))
    alike = grouped(range(len(firsts)), names.__getitem__)
    for name, places in alike.items():
        for place in places:
            others = [firsts[other].parameters for other in places]
            parameters = firsts[place].parameters.items()
            differing = [
                f"{key}={value}"
                for key, value in parameters
                if any(other_parameters.get(key) != value for other_parameters in others)
            ]
            names[place] = " · ".join([name, *differing])
    return names


def _of_measurements(measurements: Sequence[Measurement]) -> list[Headline]:
    groups = repeats(measurement for measurement in measurements if measurement.valid)
    headlines = []
    for name, group in zip(result_names(groups), groups, strict=True):
        metric = main_metric_of(group)
        if not metric or (value := figure_of(group, metric.name)) is None:
            continue
        diagnosis = of_repeats(measurement.diagnosis for measurement in group)
        evidence = "".join(diagnosis.evidence[:1])
        limiter = limiter_phrase(diagnosis.limited_by)
        headlines.append(Headline(name, metric.name, value, limiter, evidence, _published(group, metric)))
    return headlines


def _published(group: Sequence[Measurement], main: Metric) -> BesidePublished | None:
    """A report has no drain and no warm-up, and may give a load only as a bandwidth."""
    for name in (OPS_PER_SEC.name if main in RATES else main.name, f"total_{MB_PER_SEC.name}", MB_PER_SEC.name):
        ours, theirs = figure_of(group, name), group[0].published.get(name)
        if ours and theirs:
            return BesidePublished(name, ours, theirs, all(repeat.comparable for repeat in group))
    return None


def _of_rankings(comparison: Comparison) -> list[Headline]:
    """For a comparison without an answer, in which each ranking has a single group."""
    return [
        Headline(ranking.title, ranking.metric, group.estimate, limiter_phrase(group.limited_by))
        for ranking in comparison.rankings
        for group in ranking.groups[:1]
    ]


def _in_words(headlines: Sequence[Headline]) -> list[str]:
    if not headlines:
        return []
    published = _beside_published(headlines)
    if len(headlines) > 1:
        return list(filter(None, [*(published or [_figures(headlines)]), _limiters(headlines)]))
    (only,) = headlines
    if published:
        return list(
            filter(None, [*published, only.limited_by and f"It is limited by {only.limited_by}. {only.evidence}"])
        )
    limited = f", limited by {only.limited_by}" if only.limited_by else ""
    return list(filter(None, [f"{only.name} gave {only.figure}{limited}.", only.evidence]))


def _beside_published(headlines: Sequence[Headline]) -> list[str]:
    """Only figures of the same work get a ratio."""
    published = {headline.name: headline.published for headline in headlines if headline.published}
    comparable = {name: beside for name, beside in published.items() if beside.is_comparable}
    if not published:
        return []
    name, first = next(iter((comparable or published).items()))
    ours, theirs = figure_in_words(first.metric, first.ours), figure_in_words(first.metric, first.theirs)
    if not comparable:
        return [f"{name} gave {ours}, beside a published {theirs} for different work."]
    sentences = [f"{name} gave {ours}, which is {first.ratio:.2f}× the published {theirs}."]
    if len(comparable) > 1:
        lowest, *_, highest = sorted(beside.ratio for beside in comparable.values())
        span = f"{lowest:.2f}× to {highest:.2f}×"
        sentences.append(f"The {len(comparable):,} comparable results are {span} the published figures.")
    return sentences


def _figures(headlines: Sequence[Headline]) -> str:
    alike = max(grouped(headlines, lambda headline: metric_named(headline.metric).unit).values(), key=len)
    if len(headlines) == 2 or len(alike) == 1:
        return ", and ".join(f"{headline.name} gave {headline.figure}" for headline in headlines[:2]) + "."
    low, *_, high = sorted(alike, key=lambda headline: headline.value)
    subject = f"The {len(alike):,}" if len(alike) == len(headlines) else f"{len(alike):,} of the {len(headlines):,}"
    return f"{subject} results range from {low.figure} ({low.name}) to {high.figure} ({high.name})."


def _limiters(headlines: Sequence[Headline]) -> str:
    counts = Counter(headline.limited_by for headline in headlines if headline.limited_by).most_common()
    if not counts:
        return ""
    if counts[0][1] == len(headlines):
        return f"{'Both' if len(headlines) == 2 else 'All'} are limited by {counts[0][0]}."

    def where(phrase: str, count: int) -> str:
        only = next(headline.name for headline in headlines if headline.limited_by == phrase)
        return f"{phrase or 'unknown'} in {only if count == 1 else f'{count:,} results'}"

    unknown = sum(not headline.limited_by for headline in headlines)
    *most, last = [where(*pair) for pair in [*counts, ("", unknown)] if pair[1]]
    return f"The limiter is {', '.join(most)}, and {last}."


class Opening(NamedTuple):
    sentences: list[str]
    caveats: list[str]
    failures: list[str]
    """If there are any, the page does not show the run as a success."""
    headlines: list[Headline]
    """The figures behind the sentences, where no sides are compared."""
    asides: Sequence[str] = ()
    """As in `Answer`."""


def of_comparison(comparison: Comparison) -> Opening:
    troubled = [name for name, host in comparison.hosts.items() if host.troubles]
    failures = [f"Results of {listed(troubled)} are missing or invalid."] if troubled else []
    odd = list(outliers_by_host(comparison))
    among = (
        f"Of the {len(comparison.hosts):,} hosts, {len(odd):,} {'is an outlier' if len(odd) == 1 else 'are outliers'}"
    )
    outliers = [f"{among}: {listed(odd)}."] if odd else []
    if answer := comparison.answer:
        return Opening(answer.sentences, [*answer.caveats, *outliers], failures, [], answer.asides)
    headlines = _of_rankings(comparison)
    hosts = {name for ranking in comparison.rankings for group in ranking.groups for name in group.hosts}
    caveats = [f"Each figure is the geometric mean over {counted(len(hosts), 'host')}."] if len(hosts) > 1 else []
    return Opening([*_in_words(headlines), *outliers], [*_equal_sides(comparison), *caveats], failures, headlines)


def _equal_sides(comparison: Comparison | None) -> list[str]:
    """They explain why a sweep has no answer."""
    findings = comparison.findings if comparison else []
    return at_most([finding.text for finding in findings if finding.code == Compared.EQUAL_OPTIONS.code], 3)


def _how_sure(comparison: Comparison | None) -> list[str]:
    """For repeats that are compared with nothing."""
    margins = []
    for ranking in comparison.rankings if comparison else ():
        margins += [
            group.interval[1] / group.estimate - 1 for group in ranking.groups if group.interval and group.estimate
        ]
    if not margins:
        return []
    subject = "The 95% interval of the repeats" if len(margins) == 1 else "The widest 95% interval of the repeats"
    return [f"{subject} is ±{max(margins):.1%}."]


def of_run(results: Results, comparison: Comparison | None) -> Opening:
    if comparison and (comparison.answer or is_fleet(results)):
        opening = of_comparison(comparison)
    else:
        headlines = _of_measurements(results.measurements)
        caveats = [*_equal_sides(comparison), *_how_sure(comparison)]
        opening = Opening(_in_words(headlines), caveats, [], headlines)
    has_result = any(measurement.valid for measurement in results.measurements)
    sentences = opening.sentences if has_result else ["This run has no valid result."]
    return opening._replace(sentences=sentences, failures=list(_failures(results)))


def _failures(results: Results) -> Iterator[str]:
    """Only the counts. The remarks give each cause."""
    measurements, hosts = results.measurements, results.hosts
    if missed := {(each.host, each.scenario, each.step) for each in measurements if each.misses}:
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
