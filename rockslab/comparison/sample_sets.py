"""Sorting samples into sets, one for each piece of work and metric, and the samples of each set into groups."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rockslab.comparison import works
from rockslab.comparison.facts import FactReader
from rockslab.comparison.groups import Members
from rockslab.comparison.metrics import headline
from rockslab.comparison.samples import Pool, Sample
from rockslab.phrases import listed
from rockslab.results.digest import Case
from rockslab.results.repeats import grouped

EVERYONE = "all hosts"


class SampleSet(NamedTuple):
    title: str
    case: Case
    metric: str
    groups: list[Members]
    """In the order in which they were first met."""


class Sorter:
    """It adds to `notes` whatever it keeps apart or leaves out."""

    def __init__(self, pool: Pool, facts: FactReader, by: Sequence[str], notes: list[str]) -> None:
        self._works, self._by, self._notes = pool.works, by, notes
        self._readers = [facts.reader(fact) for fact in by if fact != "work"]
        self._prefixes = [f"{fact} " if len(by) > 1 else "" for fact in by if fact != "work"]
        self._pooling = {name: works.pooling_key(work, by) for name, work in pool.works.items()}
        self.sameness = {name: works.sameness_key(work) for name, work in pool.works.items()}

    def sample_sets(self, samples: Sequence[Sample], metrics: Sequence[str]) -> Iterator[SampleSet]:
        cases = grouped((sample for sample in samples if sample.entry.metrics), lambda sample: sample.case)
        for case, title in _titles(list(cases)).items():
            parts = list(grouped(cases[case], lambda sample: self._pooling[sample.entry.work]).values())
            for part, difference in zip(parts, self._kept_apart(case, parts), strict=True):
                heading = f"{title} [{difference}]" if difference else title
                for metric in metrics or _default_metric(part):
                    having = [sample for sample in part if metric in sample.entry.metrics]
                    if having:
                        yield SampleSet(heading, case, metric, self._groups(case, having, metric))
                    if lacking := [sample.host for sample in part if having and metric not in sample.entry.metrics]:
                        self._notes.append(
                            f"{heading}: measurements without {metric} are left out ({listed(lacking)})."
                        )

    def _differences(self, samples: Iterable[Sample], with_build: bool = True) -> dict[str, str]:
        return works.differences({sample.entry.work: self._works[sample.entry.work] for sample in samples}, with_build)

    def _kept_apart(self, case: Case, parts: list[list[Sample]]) -> list[str]:
        if len(parts) == 1:
            return [""]
        found = self._differences((part[0] for part in parts), with_build="build" not in self._by)
        labels = [found[part[0].entry.work] or f"definition {number}" for number, part in enumerate(parts, start=1)]
        only_builds = len({works.pooling_key(self._works[name], ["build"]) for name in found}) == 1
        way = "build" if only_builds and "build" not in self._by else "work"
        self._notes.append(
            f"{case.scenario} did different work, which is kept apart: {listed(labels, joint=' | ')}. "
            f"To set one against the other, add `--by {way}`."
        )
        return labels

    def _groups(self, case: Case, samples: list[Sample], metric: str) -> list[Members]:
        cells = grouped(
            samples, lambda sample: (tuple([read(sample) for read in self._readers]), self.sameness[sample.entry.work])
        )
        namesakes = Counter(values for values, _ in cells)
        mixed = len({work for _, work in cells}) > 1
        found = self._differences((cell[0] for cell in cells.values()), "build" not in self._by) if mixed else {}
        if "work" not in self._by and any(found.values()):
            self._notes.append(f"{case.scenario}: the builds got other flags: {listed(found.values(), joint=' | ')}.")
        groups = []
        for (values, _), cell in cells.items():
            # A bare number or `yes` needs its fact's name when it stands beside other facts.
            parts = [
                prefix + value if value[:1].isdigit() or value in ("yes", "no") else value
                for prefix, value in zip(self._prefixes, values, strict=True)
            ]
            if mixed and ("work" in self._by or namesakes[values] > 1):
                parts.append(found[cell[0].entry.work])
            alone = cell[0].host if all(sample.host == cell[0].host for sample in cell) else EVERYONE
            groups.append(Members(" · ".join(filter(None, parts)) or alone, cell, metric))
        return groups


def _default_metric(samples: list[Sample]) -> list[str]:
    kinds = Counter(tuple(sample.entry.metrics) for sample in samples)
    return [metric for metrics, _ in kinds.most_common() if (metric := headline(metrics))][:1]


def _titles(cases: list[Case]) -> dict[Case, str]:
    """The scenario, and whatever else tells its measurements apart."""
    fields = {case: {"step": case.step, "benchmark": case.benchmark, "engine": case.engine} for case in cases}
    seen: dict[tuple[str, ...], set[str]] = {}
    for case in cases:
        for name, value in (*fields[case].items(), *case.parameters):
            seen.setdefault((case.scenario, name), set()).add(value)
            if name != "step":
                seen.setdefault((case.scenario, case.step, name), set()).add(value)
    titles = {}
    for case in cases:
        words = [case.step] if len(seen[case.scenario, "step"]) > 1 else []
        words += [
            fields[case][name] for name in ("benchmark", "engine") if len(seen[case.scenario, case.step, name]) > 1
        ]
        words += [f"{name}={value}" for name, value in case.parameters if len(seen[case.scenario, name]) > 1]
        titles[case] = " · ".join(dict.fromkeys([case.scenario, *words]))
    return titles
