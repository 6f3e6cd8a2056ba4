"""The HTML report: one file, with nothing to fetch."""

import shlex
from functools import partial

from markupsafe import Markup

from rockslab.build.recipe import Build
from rockslab.phrases import listed
from rockslab.report import svg
from rockslab.report.comparison_page import page_parts
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet, own_comparison
from rockslab.report.remarks import remarks
from rockslab.report.views import sections
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped
from rockslab.templates import render_html


def report_html(results: Results) -> str:
    measurements, fleet, comparison = results.measurements, is_fleet(results), own_comparison(results)
    sources = {one.source.title: one for one in results.run.request.scenarios.values() if one.source}
    shown = [
        {"tables": section.tables(), "charts": [(chart, Markup(svg.draw(chart))) for chart in section.charts()]}
        for section in (() if fleet else sections(results))
    ]
    # Of a fleet, one host's commands stand for all that had the same deviations.
    steps = grouped(
        measurements,
        lambda one: (_majors(one) if fleet else one.host, one.scenario, one.step, one.build, *one.point.values()),
    )
    return render_html(
        "report/run.html.j2",
        results=results,
        run=results.run,
        measurements=measurements,
        remarks=remarks(results),
        sections=shown,
        steps=list(steps.values()),
        fleet=fleet,
        comparison=comparison and page_parts(comparison),
        builds=_builds(results),
        name=namer(measurements, "scenario"),
        sources=list(sources.values()),
        commands=partial(_commands, results),
        shell=shlex.join,
        listed=listed,
    )


def _majors(one: Measurement) -> tuple[str, ...]:
    return tuple(found.what for found in one.deviations if found.effect == "major")


def _builds(results: Results) -> list[tuple[Build, list[str]]]:
    """Each distinct binary, with the hosts that ran it."""
    found: dict[tuple[str, ...], tuple[Build, list[str]]] = {}
    for host in results.hosts:
        for build in host.record.builds.values() if host.record else ():
            found.setdefault((build.title, *build.hashes.values()), (build, []))[1].append(host.name)
    return list(found.values())


def _commands(results: Results, one: Measurement) -> list[tuple[str, ...]]:
    """The database folders went with the run, so the commands start by making them again."""
    record = next(host.record for host in results.hosts if host.name == one.host and host.record)
    series = next(each for each in record.plan.series if one.commands[-1] in (s.argv for s in each.steps.values()))
    folders = [f"{place.path}/db" for place in series.places.values()]
    return [("mkdir", "-p", *folders), *one.commands] if folders else list(one.commands)
