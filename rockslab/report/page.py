"""The HTML report: one file that needs no network."""

import shlex
from functools import partial
from typing import Any, NamedTuple

from rockslab.build.recipe import Build
from rockslab.command_lines import command_line
from rockslab.diagnosis.account import State
from rockslab.findings.deviations import Deviation
from rockslab.phrases import counted, listed
from rockslab.plan.model import Plan, Series
from rockslab.report import limiters, overview
from rockslab.report.charts import Chart
from rockslab.report.comparison_page import page_parts
from rockslab.report.figures import namer
from rockslab.report.lead import lead_parts
from rockslab.report.overview import is_fleet, own_comparison
from rockslab.report.profiles import profiles_html
from rockslab.report.remarks import remarks
from rockslab.report.table import Table
from rockslab.report.timelines import timelines
from rockslab.report.views import Section, sections
from rockslab.request.catalog import shipped_names
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped
from rockslab.templates import render_html

_MOST_EXPLAINED = 40
_MOST_EARLIER_STEPS = 8


def report_html(results: Results) -> str:
    measurements, fleet, comparison = results.measurements, is_fleet(results), own_comparison(results)
    is_compared = fleet or bool(comparison and comparison.answer)
    first_lines = overview.of_run(results, comparison)
    explained = limiters.explained(results, comparison)
    diagnosed = [item for item in explained if item.diagnosis.evidence]
    scenarios = results.run.request.scenarios.values()
    # In a fleet, one host's commands stand for all hosts that had the same deviations.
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
    shown = [] if fleet else [_shown(section, is_compared) for section in sections(results)]
    over_time = timelines(results)
    lead = lead_parts(first_lines.headlines, comparison, is_pooled=fleet, measurements=measurements)
    return render_html(
        "report/run.html.j2",
        results=results,
        run=results.run,
        states=_states(results),
        context=_context(results),
        opening=first_lines,
        lead=lead,
        remarks=remarks(results, comparison),
        timelines=over_time,
        scripts=_scripts(over_time, [*lead, *(chart for section in shown for chart in section["charts"])]),
        explained=diagnosed[:_MOST_EXPLAINED],
        not_explained=len(diagnosed[_MOST_EXPLAINED:]),
        costs=limiters.costs_table(explained),
        activities={str(state): state.name.lower() for state in State},
        sections=shown,
        is_compared=is_compared,
        profiles=profiles_html(results),
        comparison=comparison and page_parts(comparison),
        fleet=fleet,
        repeat_commands=_repeat_commands(results),
        steps=list(steps.values()),
        builds=_builds(results),
        name=namer(measurements, "scenario"),
        sources=list({scenario.source.title: scenario for scenario in scenarios if scenario.source}.values()),
        lead_of=partial(lead_of, results),
        shell=shlex.join,
        listed=listed,
    )


def _states(results: Results) -> dict[str, str]:
    """The badges beside the title, each with its style. Only a run in which nothing went wrong is `complete`."""
    measurements = results.measurements
    invalid = sum(not measurement.valid for measurement in measurements)
    states = (
        (results.state != "complete", results.state, results.state),
        (invalid, f"{invalid:,} invalid", "invalid"),
        (any(measurement.misses for measurement in measurements), "failed", "failed"),
        (any(host.damage for host in results.hosts), "damaged", "damaged"),
        (not measurements, "nothing measured", "empty"),
    )
    badges = {text: style for applies, text, style in states if applies} or {"complete": "complete"}
    return badges | ({f"{len(results.skipped):,} skipped": "skipped"} if results.skipped else {})


def _context(results: Results) -> list[str]:
    run, measurements = results.run, results.measurements
    return [
        run.hosts[0] if len(run.hosts) == 1 else counted(len(run.hosts), "host"),
        listed(measurement.build for measurement in measurements),
        f"size {run.request.settings.size}",
        ", ".join(run.request.settings.variant),
        f"{sum(measurement.valid for measurement in measurements):,} of {len(measurements):,} measurements valid",
        run.started.replace("T", " ").replace("Z", " UTC"),
    ]


def _repeat_commands(results: Results) -> dict[str, str]:
    """Each command, after the sentence that says what it does."""
    playbook, request = ["ansible-playbook", "rockslab.lab.bench"], results.run.request
    again = "With this run's directory in `results`, this repeats it on the hosts of your inventory:"
    commands = {again: command_line(playbook, {"rerun": results.run.id})}
    unlike = {each.scenario for each in results.measurements if each.published and not each.comparable}
    if shipped := [name for name in shipped_names() if name in unlike and request.settings.size != "published"]:
        in_full = "This does the published work, with the published release. Add `--check` to see what it needs:"
        commands[in_full] = command_line(playbook, {"scenarios": shipped, "size": "published", "rocksdb": "published"})
    return {sentence: command for sentence, command in commands.items() if command}


def _shown(section: Section, is_compared: bool) -> dict[str, Any]:
    def is_open(table: Table) -> bool:
        is_main = not table.is_folded and not is_compared
        return is_main or any(row.style == "invalid" for row in table.rows)

    tables, charts = section.tables(), section.charts()
    under_charts = [chart.table for chart in charts]
    return {
        "is_curve": section.view == "sweep",
        "tables": [(table, is_open(table)) for table in tables if table.rows and table not in under_charts],
        "notes": [table.note for table in tables if not table.rows],
        "charts": charts,
    }


def _scripts(over_time: dict[str, Any] | None, drawn: list[object]) -> list[str]:
    """Those that draw with uPlot. A page that needs none leaves uPlot out."""
    scripts = ["report/timeline.js"] if over_time else []
    if any(isinstance(chart, Chart) for chart in drawn):
        scripts.append("report/chart.js")
    return scripts


def _majors(measurement: Measurement) -> tuple[str, ...]:
    return tuple(deviation.what for deviation in measurement.deviations if deviation.effect == "major")


def _builds(results: Results) -> list[tuple[Build, list[str]]]:
    """Each distinct binary, with the hosts that ran it."""
    binaries: dict[tuple[str, ...], tuple[Build, list[str]]] = {}
    for host in results.hosts:
        for build in host.record.builds.values() if host.record else ():
            binaries.setdefault((build.title, *build.hashes.values()), (build, []))[1].append(host.name)
    return list(binaries.values())


class Lead(NamedTuple):
    """What led to a measurement."""

    commands: list[tuple[str, ...]]
    deviations: list[Deviation]
    named_steps: list[str]
    """In a long series, the earlier timed steps. The page lists their commands under their own names."""


def lead_of(results: Results, measurement: Measurement) -> Lead:
    record = next(host.record for host in results.hosts if host.name == measurement.host)
    if not record:
        return Lead(list(measurement.commands), list(measurement.deviations), [])
    series = _series_of(measurement, record.plan)
    steps = list(series.steps.values())
    position = len(measurement.commands) + measurement.commands_left_out
    earlier = steps[: position - 1]
    named = [command.step for command in earlier if command.timed and len(earlier) > _MOST_EARLIER_STEPS]
    shown = [command.whole_argv for command in earlier if not (named and command.timed)]
    # The run deleted its database directories, so the commands start by creating them again.
    folders = [f"{place.path}/db" for place in series.places.values()]
    commands = [*([("mkdir", "-p", *folders)] if folders else []), *shown, measurement.commands[-1]]
    elsewhere = {*named, *(later.step for later in steps[position:])}
    deviations = [each for each in measurement.deviations if each.effect != "none" or each.step not in elsewhere]
    return Lead(commands, deviations, named)


def _series_of(measurement: Measurement, plan: Plan) -> Series:
    def ran_it(series: Series) -> bool:
        return any(command.whole_argv == measurement.commands[-1] for command in series.steps.values())

    return next(filter(ran_it, plan.series))
