"""What a run's own summary and report compare."""

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.model import Comparison, Question
from rockslab.engines import engine_named
from rockslab.results.digest import digest_of, read_digest
from rockslab.results.model import Results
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
