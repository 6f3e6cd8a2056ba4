"""The HTML report: one file, with nothing to fetch."""

import shlex
from functools import partial
from typing import NamedTuple

from markupsafe import Markup

from rockslab.build.recipe import Build
from rockslab.phrases import listed
from rockslab.report import svg
from rockslab.report.comparison_page import page_parts
from rockslab.report.figures import namer
from rockslab.report.overview import is_fleet, own_comparison
from rockslab.report.profiles import profiles_html
from rockslab.report.remarks import remarks
from rockslab.report.views import sections
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped
from rockslab.scenario.deviation import Deviation
from rockslab.templates import render_html

_MOST_EARLIER_STEPS = 8


def report_html(results: Results) -> str:
    measurements, fleet, comparison = results.measurements, is_fleet(results), own_comparison(results)
    sources = {
        scenario.source.title: scenario for scenario in results.run.request.scenarios.values() if scenario.source
    }
    shown = [
        {
            "tables": section.tables(),
            "charts": [(chart, Markup(svg.draw(chart))) for chart in section.charts()],
            "panels": section.panels(),
        }
        for section in (() if fleet else sections(results))
    ]
    # Of a fleet, one host's commands stand for all that had the same deviations.
    steps = grouped(
        measurements,
        lambda measurement: (
            _majors(measurement) if fleet else measurement.host,
            measurement.scenario,
            measurement.step,
            measurement.build,
            *measurement.point.values(),
        ),
    )
    return render_html(
        "report/run.html.j2",
        results=results,
        run=results.run,
        measurements=measurements,
        remarks=remarks(results),
        sections=shown,
        profiles=profiles_html(results),
        steps=list(steps.values()),
        fleet=fleet,
        comparison=comparison and page_parts(comparison),
        builds=_builds(results),
        name=namer(measurements, "scenario"),
        sources=list(sources.values()),
        lead_of=partial(_lead, results),
        shell=shlex.join,
        listed=listed,
    )


def _majors(measurement: Measurement) -> tuple[str, ...]:
    return tuple(found.what for found in measurement.deviations if found.effect == "major")


def _builds(results: Results) -> list[tuple[Build, list[str]]]:
    """Each distinct binary, with the hosts that ran it."""
    found: dict[tuple[str, ...], tuple[Build, list[str]]] = {}
    for host in results.hosts:
        for build in host.record.builds.values() if host.record else ():
            found.setdefault((build.title, *build.hashes.values()), (build, []))[1].append(host.name)
    return list(found.values())


class Lead(NamedTuple):
    """What led to a measurement."""

    commands: list[tuple[str, ...]]
    deviations: list[Deviation]
    named_steps: list[str]
    """Of a long series, the earlier timed steps. Each has a part of the page to itself."""


def _lead(results: Results, measurement: Measurement) -> Lead:
    record = next(host.record for host in results.hosts if host.name == measurement.host)
    if not record:
        return Lead(list(measurement.commands), list(measurement.deviations), [])
    series = next(
        each for each in record.plan.series if measurement.commands[-1] in (s.whole_argv for s in each.steps.values())
    )
    steps = list(series.steps.values())
    position = len(measurement.commands) + measurement.commands_left_out
    earlier = steps[: position - 1]
    named = [command.step for command in earlier if command.timed and len(earlier) > _MOST_EARLIER_STEPS]
    shown = [command.whole_argv for command in earlier if not (named and command.timed)]
    # The database folders went with the run, so the commands start by making them again.
    folders = [f"{place.path}/db" for place in series.places.values()]
    commands = [*([("mkdir", "-p", *folders)] if folders else []), *shown, measurement.commands[-1]]
    elsewhere = {f"{step})" for step in named} | {f"{later.step})" for later in steps[position:]}
    deviations = [
        found
        for found in measurement.deviations
        if found.effect != "none" or found.what.partition(" (")[2] not in elsewhere
    ]
    return Lead(commands, deviations, named)
