"""Each result's diagnosis and the costs of its operations, for the page and the terminal."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from rockslab.analysis.comparison.model import Comparison
from rockslab.diagnosis import model
from rockslab.diagnosis.model import Diagnosis
from rockslab.metrics import COSTS
from rockslab.phrases import counted, listed
from rockslab.report.figures import figures_table, measured_line
from rockslab.report.overview import is_fleet, result_names
from rockslab.report.remarks import Remark
from rockslab.report.table import Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats


class LimitedResult(NamedTuple):
    """The repeats of one result, or in a fleet the like hosts that had the same limiter."""

    name: str
    diagnosis: Diagnosis
    measurements: list[Measurement]

    @property
    def headline(self) -> str:
        return model.headline(self.diagnosis)

    @property
    def runner_up(self) -> str:
        return model.runner_up_line(self.diagnosis)

    @property
    def example_host(self) -> str:
        """The host that the evidence comes from, if there are several."""
        hosts = {measurement.host for measurement in self.measurements}
        source = next((each.host for each in self.measurements if each.diagnosis is self.diagnosis), "")
        return source if len(hosts) > 1 else ""


def explained(results: Results, comparison: Comparison | None) -> list[LimitedResult]:
    groups = repeats(measurement for measurement in results.measurements if measurement.valid)
    if not is_fleet(results):
        return [
            LimitedResult(name, _diagnosis(group), group)
            for name, group in zip(result_names(groups), groups, strict=True)
        ]
    kinds = _kinds_of_hosts(comparison)

    def likeness(group: list[Measurement]) -> Hashable:
        first = group[0]
        work = first.scenario, first.step, first.build, first.benchmark, *first.parameters.items()
        return work, kinds.get(first.host), _diagnosis(group).limited_by

    pools = list(grouped(groups, likeness).values())
    names = result_names([[pool[0][0].but(host="")] for pool in pools])
    pooled = []
    for name, pool in zip(names, pools, strict=True):
        hosts = [group[0].host for group in pool]
        words = [name, kinds.get(hosts[0], ""), listed(hosts) if len(hosts) < 3 else counted(len(hosts), "host")]
        members = [measurement for group in pool for measurement in group]
        pooled.append(LimitedResult(" · ".join(dict.fromkeys(filter(None, words))), _diagnosis(pool[0]), members))
    return pooled


def _kinds_of_hosts(comparison: Comparison | None) -> dict[str, str]:
    """The side of each host. A host that is on several sides, as with two builds, does not belong to any of them."""
    if not (comparison and comparison.by and comparison.rankings):
        return {}
    sides: dict[str, set[str]] = {}
    for side in comparison.rankings[0].groups:
        for host in side.hosts:
            sides.setdefault(host, set()).add(side.name)
    return {host: min(names) for host, names in sides.items() if len(names) == 1}


def _diagnosis(group: list[Measurement]) -> Diagnosis:
    return model.of_repeats(measurement.diagnosis for measurement in group)


def costs_table(results: list[LimitedResult]) -> Table:
    lines = [measured_line([result.name], result.measurements) for result in results]
    with_costs = [line for line in lines if any(cost.name in line.figures for cost in COSTS)]
    columns = [cost.headed(cost.heading.strip()) for cost in COSTS]
    note = "A cost that the host cannot count is absent."
    return figures_table("The cost of one operation", ["result"], columns, with_costs, note)


def remarks(results: list[LimitedResult], said: Collection[str]) -> list[Remark]:
    """One example for each limiter, without what was `said`."""
    examples = []
    diagnosed = (result for result in results if result.diagnosis.evidence)
    for headline, alike in grouped(diagnosed, lambda result: result.headline).items():
        first = alike[0]
        names = "all results" if len(alike) == len(results) > 2 else listed((result.name for result in alike), 3)
        if first.diagnosis.limited_by == "unknown":
            examples.append(Remark(headline, names, "`rockslab explain` shows what was seen."))
            continue
        evidence = " ".join(sentence for sentence in first.diagnosis.evidence[:2] if sentence not in said)
        example = f"In {first.name}: " if len(alike) > 1 else ""
        experiment = [f"Try `{first.diagnosis.experiment}`"] if first.diagnosis.experiment else []
        examples.append(Remark(headline, names, example + evidence, experiment))
    return examples
