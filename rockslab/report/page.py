"""The HTML report: one file, with nothing to fetch."""

import shlex

from markupsafe import Markup

from rockslab.report import svg
from rockslab.report.figures import grouped, namer
from rockslab.report.remarks import remarks
from rockslab.report.views import sections
from rockslab.results.model import Results
from rockslab.templates import render_html


def report_html(results: Results) -> str:
    measurements = results.measurements
    sources = {one.source.title: one for one in results.run.request.scenarios.values() if one.source}
    shown = [
        {
            "tables": view.tables(found, results),
            "charts": [(chart, Markup(svg.draw(chart))) for chart in view.charts(found, results)],
        }
        for view, found in sections(results)
    ]
    return render_html(
        "report/run.html.j2",
        results=results,
        run=results.run,
        measurements=measurements,
        remarks=remarks(results),
        sections=shown,
        steps=list(grouped(measurements, lambda one: (one.host, one.scenario, one.step, one.build)).values()),
        name=namer(measurements, "scenario"),
        sources=list(sources.values()),
        shell=shlex.join,
    )
