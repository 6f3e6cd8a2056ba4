"""The hardware suite's results, with a row for each kind of machine."""

from collections.abc import Sequence

from rockslab.analysis.comparison.groups import Members
from rockslab.analysis.comparison.model import Answer, Purchase
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.analysis.comparison.samples import Pool
from rockslab.metrics import DRIVE_LIFE
from rockslab.phrases import show_pairs
from rockslab.results.repeats import summary

WRITES, MIX = "hardware-writes", "hardware-mix"
COLUMNS = {
    "hardware-cached-reads": "cached reads",
    "hardware-drive-reads": "drive reads",
    WRITES: "sustained writes",
    MIX: "mix",
}
"""The heading of each scenario."""


def purchases(sample_sets: Sequence[SampleSet], answer: Answer | None, pool: Pool) -> list[Purchase]:
    """A kind has a row for each point of a sweep. There are none if the comparison has other scenarios too."""
    rows: dict[tuple[str, str], dict[str, Members]] = {}
    for sample_set in sample_sets:
        scenario, point = sample_set.case.scenario, show_pairs(dict(sample_set.case.parameters))
        for group in sample_set.groups:
            row = rows.setdefault((group.name, point), {})
            # Several rankings of one scenario did different work, or ran on different kinds of host.
            if scenario not in COLUMNS or scenario in row:
                return []
            row[scenario] = group
    places = {side.name: place for place, side in enumerate(answer.sides if answer else ())}
    in_order = sorted(rows, key=lambda row: places.get(row[0], len(places)))
    return [_purchase(" · ".join(filter(None, row)), rows[row], pool) for row in in_order]


def _purchase(name: str, by_scenario: dict[str, Members], pool: Pool) -> Purchase:
    samples = [sample for group in by_scenario.values() for sample in group.all_samples]
    writing = by_scenario[WRITES].all_samples if WRITES in by_scenario else []
    has_rate = WRITES in by_scenario and by_scenario[WRITES].estimate > 0
    mixed = by_scenario[MIX].all_samples if MIX in by_scenario else []
    limit_us = pool.works[mixed[0].entry.work].flags.get("p99_limit_us", "") if mixed else ""
    return Purchase(
        name=name,
        rates={scenario: group.estimate for scenario, group in by_scenario.items()},
        life_years=_summary_of([sample.entry.metrics.get(DRIVE_LIFE.name) for sample in writing]) if has_rate else None,
        price=_summary_of([sample.facts.get("price") for sample in samples]),
        hosts=tuple(dict.fromkeys(sample.inventory_name for sample in samples)),
        p99_limit_us=int(limit_us) if limit_us.isdigit() else None,
    )


def _summary_of(values: Sequence[object]) -> float | None:
    known = [value for value in values if isinstance(value, int | float)]
    return summary(known) if known else None
