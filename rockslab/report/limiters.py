"""Each result's diagnosis and the costs of its operations, for the page and the terminal."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.diagnosis import wording
from rockslab.diagnosis.costs import LABELS
from rockslab.diagnosis.model import Diagnosis
from rockslab.phrases import counted, listed
from rockslab.report.overview import is_fleet, result_names
from rockslab.report.table import Row, Table, cell, printable, wrapped
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats, typical


class LimitedResult(NamedTuple):
    """The repeats of one result, or in a fleet the like hosts that had the same limiter."""

    name: str
    diagnosis: Diagnosis
    measurements: list[Measurement]

    @property
    def headline(self) -> str:
        return wording.headline(self.diagnosis)

    @property
    def runner_up(self) -> str:
        return wording.runner_up_line(self.diagnosis)

    @property
    def example_host(self) -> str:
        """The host that the evidence comes from, if there are several."""
        hosts = {measurement.host for measurement in self.measurements}
        source = next((found.host for found in self.measurements if found.diagnosis is self.diagnosis), "")
        return source if len(hosts) > 1 else ""


def explained(results: Results, comparison: Comparison | None) -> list[LimitedResult]:
    groups = repeats(measurement for measurement in results.measurements if measurement.valid)
    if not is_fleet(results):
        return [
            LimitedResult(name, _diagnosis(group), group)
            for name, group in zip(result_names(groups), groups, strict=True)
        ]
    sides: dict[str, set[str]] = {}
    for side in comparison.rankings[0].groups if comparison and comparison.rankings else ():
        for host in side.hosts:
            sides.setdefault(host, set()).add(side.name)
    # A host that is on several sides, as with two builds, does not belong to any of them.
    kinds = {host: min(names) for host, names in sides.items() if len(names) == 1 and comparison and comparison.by}

    def likeness(group: list[Measurement]) -> Hashable:
        first = group[0]
        work = first.scenario, first.step, first.build, first.benchmark, *first.parameters.items()
        return work, kinds.get(first.host), _diagnosis(group).limited_by

    pools = list(grouped(groups, likeness).values())
    names = result_names([[pool[0][0].but(host="")] for pool in pools])
    found = []
    for name, pool in zip(names, pools, strict=True):
        hosts = [group[0].host for group in pool]
        words = [name, kinds.get(hosts[0], ""), listed(hosts) if len(hosts) < 3 else counted(len(hosts), "host")]
        members = [measurement for group in pool for measurement in group]
        found.append(LimitedResult(" · ".join(dict.fromkeys(filter(None, words))), _diagnosis(pool[0]), members))
    return found


def _diagnosis(group: list[Measurement]) -> Diagnosis:
    return wording.of_repeats(measurement.diagnosis for measurement in group)


def costs_table(found: list[LimitedResult]) -> Table:
    def short(value: float) -> str:
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"

    rows = [Row([item.name, *(cell(typical(item.measurements, cost), short) for cost in LABELS)]) for item in found]
    return Table(
        "The cost of one operation",
        ["result", *(label.strip() for label in LABELS.values())],
        [row for row in rows if set(row.cells[1:]) != {cell(None)}],
        "Each figure is a median. A cost that the host cannot count is absent.",
    ).without_empty_columns()


def show_limiters(found: list[LimitedResult], said: Collection[str]) -> str:
    """One example for each limiter, without what was `said`. A command is not wrapped, so that it can be copied."""
    lines = []
    diagnosed = (item for item in found if item.diagnosis.evidence)
    for headline, alike in grouped(diagnosed, lambda item: item.headline).items():
        first = alike[0]
        names = "all results" if len(alike) == len(found) > 2 else listed((item.name for item in alike), 3)
        subject = f"{headline[0].upper()}{headline[1:]} ({names})."
        if first.diagnosis.limited_by == "unknown":
            lines.append(wrapped(f"{subject} `rockslab explain` shows what was seen."))
            continue
        evidence = " ".join(sentence for sentence in first.diagnosis.evidence[:2] if sentence not in said)
        example = f"In {first.name}: " if len(alike) > 1 else ""
        lines.append(wrapped(f"{subject} {example}{evidence}"))
        lines += [printable(f"  Try: {first.diagnosis.experiment}")] if first.diagnosis.experiment else []
    return "\n".join(lines)
