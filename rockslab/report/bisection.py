"""A bisection in words, as a table and as a page."""

from math import log
from typing import Any, NamedTuple

from rockslab.analysis.bisection.history import History
from rockslab.analysis.bisection.search import Outcome, Probe
from rockslab.analysis.profiles.recorded import Recorded
from rockslab.analysis.profiles.stacks import differentials
from rockslab.phrases import at_most, counted
from rockslab.report.charts import Axis, Band, Chart, ChartTrace
from rockslab.report.profiles import changes_as_json, recorded_html
from rockslab.report.table import Row, Table, change, change_span
from rockslab.templates import render_html

_COLOURS = {"good": "blue", "bad": "bad", "undecided": "amber"}
_MOST_SUSPECTS = 20
_MOST_OF_THE_CHANGE = 0.7


def probe_line(probe: Probe) -> str:
    if probe.ratio is None:
        return f"{probe.commit[:10]} is skipped: it {probe.reason}"
    figures = f"{change(probe.ratio)} ({change_span(probe.interval, probe.ratio)}) against {probe.against[:10]}"
    verdict = {"differs": "differs", "same": "cannot be told apart"}.get(probe.verdict, f"is {probe.verdict}")
    return f"{probe.commit[:10]} {verdict}: {figures}, in {counted(len(probe.values), 'repeat')}"


class Bisection(NamedTuple):
    scenario: str
    metric: str
    history: History
    outcome: Outcome
    recorded: Recorded = Recorded([], [])
    """The profiles of the last good commit and of the first bad commit."""

    @property
    def suspects(self) -> list[str]:
        """Where the sequence runs backward, each step removes a commit, so the removed commit is the suspect."""
        commits, base, outcome = self.history.commits, self.history.base, self.outcome
        places = range(outcome.last_good + 1, outcome.first_bad + 1) if outcome.verdict != "no difference" else ()
        return [commits[place if place > base else place - 1] for place in places]

    def conclusion(self) -> list[str]:
        outcome, suspects = self.outcome, self.suspects
        whole, step = outcome.ends, outcome.confirmation
        if not (step and step.ratio and whole.ratio):
            figures = f"{change(whole.ratio)}, {change_span(whole.interval, whole.ratio)}"
            return [
                f"No culprit: the ends cannot be told apart in {self.metric} ({figures}).",
                "A smaller change needs more repeats.",
            ]
        named = at_most([f"{commit} {self.history.subjects[commit]}" for commit in suspects], _MOST_SUSPECTS)
        if step.verdict == "same":
            why = "The change may be spread over several commits, or be smaller than the noise."
            return [
                f"{self.metric} changed by {change(whole.ratio)}, but no single commit was confirmed. {why}",
                *named,
            ]
        figures = f"{change(step.ratio)} ({change_span(step.interval, step.ratio)})"
        if outcome.verdict == "range":
            lines = [
                f"{self.metric} changed by {figures} in these {len(suspects)} commits. They could not be separated.",
                *named,
            ]
        else:
            lacking = "; the bad end lacks it" if outcome.first_bad <= self.history.base else ""
            lines = [f"This commit changed {self.metric} by {figures}{lacking}:", *named]
        if log(step.ratio) / log(whole.ratio) < _MOST_OF_THE_CHANGE:
            lines.append(f"The ends differ by {change(whole.ratio)}, so other commits may contribute too.")
        return lines

    def plain(self) -> dict[str, Any]:
        outcome = self.outcome
        return {
            "scenario": self.scenario,
            "metric": self.metric,
            "verdict": outcome.verdict,
            "commit": self.suspects[0] if outcome.verdict == "commit" else None,
            "suspects": self.suspects,
            "ends": outcome.ends._asdict(),
            "probes": [probe._asdict() for probe in outcome.probes],
            "confirmation": outcome.confirmation and outcome.confirmation._asdict(),
            "profiles": [changes_as_json(pair) for pair in differentials(self.recorded.profiles)],
        }

    def html(self) -> str:
        parts = {"table": _table(self), "chart": _chart(self), "profiles": recorded_html(self.recorded)}
        return render_html("report/bisection.html.j2", bisection=self, **parts)


def _table(bisection: Bisection) -> Table:
    outcome, subjects = bisection.outcome, bisection.history.subjects
    rows = [
        Row(
            [
                *(probe.commit[:10], subjects[probe.commit][:60], probe.against[:10], probe.verdict),
                *(str(len(probe.values)), change(probe.ratio), change_span(probe.interval, probe.ratio)),
            ]
        )
        for probe in filter(None, [outcome.ends, *outcome.probes, outcome.confirmation])
    ]
    columns = ["commit", "subject", "against", "verdict", "repeats", "change", "95% interval"]
    note = " ".join(f"{probe.commit[:10]} {probe.reason}." for probe in outcome.probes if probe.reason)
    return Table("The steps, in order", columns, rows, note, text_columns=4)


def _chart(bisection: Bisection) -> Chart:
    commits, outcome = bisection.history.commits, bisection.outcome
    start = Probe(commits[0], commits[0], "good", 1.0, (1.0, 1.0))
    end = outcome.ends._replace(verdict="bad" if outcome.confirmation else "undecided")
    probes = {commits.index(probe.commit): probe for probe in (start, *outcome.probes, end)}
    traces, skipped, lowest = [], [], 1.0
    for place, probe in probes.items():
        if probe.ratio is None or probe.interval is None:
            skipped.append(place)
            continue
        traces.append(ChartTrace([(place, bound) for bound in probe.interval], _COLOURS[probe.verdict]))
        traces.append(ChartTrace([(place, probe.ratio)], _COLOURS[probe.verdict], probe.verdict, "", "dot"))
        lowest = min(lowest, probe.interval[0])
    if skipped:
        traces.append(ChartTrace([(place, lowest) for place in skipped], "faint", "skipped", "", "cross"))
    bands = [Band("bad", "the change", x=(outcome.last_good, outcome.first_bad))] if outcome.confirmation else []
    ticks = [(place, commits[place][:7]) for place in sorted(probes)]
    x = Axis(f"{counted(len(commits), 'commit')}, from good to bad", ticks)
    note = "Each commit against the good end, with a 95% interval. The two were measured alternately."
    y = Axis(f"{bisection.metric} ÷ the good end's")
    return Chart(f"{bisection.metric} along the history", x, y, traces, bands, note)
