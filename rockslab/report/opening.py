"""The first lines of a page and of the terminal's summary: the answer, and what went wrong."""

from collections.abc import Iterator
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.phrases import counted, listed
from rockslab.report import headlines
from rockslab.report.comparison_tables import outliers_by_host
from rockslab.report.headlines import Headline
from rockslab.report.overview import is_fleet
from rockslab.results.model import Results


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
    found = headlines.of_rankings(comparison)
    hosts = {name for ranking in comparison.rankings for group in ranking.groups for name in group.hosts}
    caveats = [f"Each figure is the geometric mean over {counted(len(hosts), 'host')}."] if len(hosts) > 1 else []
    return Opening([*headlines.in_words(found), *outliers], caveats, failures, found)


def of_run(results: Results, comparison: Comparison | None) -> Opening:
    if comparison and (comparison.answer or is_fleet(results)):
        opening = of_comparison(comparison)
    else:
        found = headlines.of_measurements(results.measurements)
        repeated = any(measurement.repeat > 1 for measurement in results.measurements)
        caveats = ["Each figure is the median of the valid repeats."] if repeated and found else []
        opening = Opening(headlines.in_words(found), caveats, [], found)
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
