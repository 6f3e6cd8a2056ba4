"""Sorting samples into a set for each piece of work and metric, and each set into the groups that are compared."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rockslab.analysis.comparison import works
from rockslab.analysis.comparison.facts import HARDWARE, FactReader
from rockslab.analysis.comparison.groups import Members
from rockslab.analysis.comparison.samples import Pool, Sample, default_metric
from rockslab.findings import Finding
from rockslab.findings.analysis import Compared
from rockslab.phrases import counted, listed
from rockslab.results.digest import Case
from rockslab.results.repeats import grouped

EVERYONE = "all hosts"
_COUNTS: dict[str, Callable[[int], str]] = {
    "cores": lambda count: counted(count, "core"),
    "drives": lambda count: counted(count, "drive"),
    "memory_gib": lambda size: f"{size} GiB",
}


class SampleSet(NamedTuple):
    title: str
    case: Case
    metric: str
    groups: list[Members]
    """In the order in which they were first met."""


class Sorter:
    """It adds to `notes` whatever it keeps apart or leaves out."""

    def __init__(
        self, pool: Pool, facts: FactReader, by: Sequence[str], notes: list[Finding], within: Sequence[str]
    ) -> None:
        self._works, self._facts, self._by, self._within, self._notes = pool.works, facts, by, within, notes
        self._configurations = pool.configurations
        self._naming = [fact for fact in by if fact != "work"]
        self._axes = {axis for axis in map(facts.axis, by) if axis}
        self._pooling = {name: works.pooling_key(work, by) for name, work in pool.works.items()}
        self.sameness = {name: works.sameness_key(work) for name, work in pool.works.items()}

    def sample_sets(self, samples: Sequence[Sample], metrics: Sequence[str]) -> Iterator[SampleSet]:
        valid = [sample for sample in samples if sample.entry.metrics]
        shared = {case: self._without_axes(case) for case in {sample.case for sample in valid}}
        cases = grouped(valid, lambda sample: shared[sample.case])
        for case, title in case_titles(list(cases)).items():
            for values, of_kind in grouped(cases[case], self._reader(self._within)).items():
                kind = self._name(self._within, values)
                yield from self._sets_of(" · ".join(filter(None, [title, kind])), case, of_kind, metrics)

    def sides(self, samples: Iterable[Sample]) -> set[str]:
        return {self._name(self._naming, values) for values in set(map(self._reader(self._naming), samples))} - {""}

    def _without_axes(self, case: Case) -> Case:
        return case._replace(parameters=tuple(pair for pair in case.parameters if pair[0] not in self._axes))

    def _reader(self, facts: Sequence[str]) -> Callable[[Sample], tuple[str, ...]]:
        readers = [self._facts.reader(fact) for fact in facts]
        return lambda sample: tuple([read(sample) for read in readers])

    def _name(self, facts: Sequence[str], values: Sequence[str]) -> str:
        parts = []
        for fact, value in zip(facts, values, strict=True):
            is_bare = value[:1].isdigit() or value in ("yes", "no")
            if axis := self._facts.axis(fact):
                parts.append(value and f"{axis}={value}")
            elif fact in _COUNTS and value.isdigit():
                parts.append(_COUNTS[fact](int(value)))
            else:
                # A bare number or `yes` needs its fact's name when it stands beside other facts.
                parts.append(f"{fact} {value}" if is_bare and len(self._by) > 1 else value)
        return " · ".join(filter(None, parts))

    def _sets_of(self, title: str, case: Case, samples: list[Sample], metrics: Sequence[str]) -> Iterator[SampleSet]:
        pooling = self._pooling_across_axes(samples) if self._axes else self._pooling
        parts = list(grouped(samples, lambda sample: pooling[sample.entry.work]).values())
        for part, difference in zip(parts, self._kept_apart(case, parts), strict=True):
            heading = f"{title} [{difference}]" if difference else title
            for metric in metrics or default_metric(part):
                having = [sample for sample in part if metric in sample.entry.metrics]
                if having:
                    yield SampleSet(heading, case, metric, self._groups(case, having, metric))
                if lacking := [sample.host for sample in part if having and metric not in sample.entry.metrics]:
                    hosts = list(dict.fromkeys(lacking))
                    self._notes.append(Compared.METRIC_LACKING(ranking=heading, metric=metric, hosts=hosts))

    def _pooling_across_axes(self, samples: list[Sample]) -> dict[str, str]:
        """Whatever differs within one run on one host is an effect of the variant or the swept value."""
        visits = grouped(samples, lambda sample: (sample.run, sample.host)).values()
        varied = set(self._axes)
        for names in {frozenset(sample.entry.work for sample in visit) for visit in visits}:
            varied |= works.varying([self._works[name] for name in names])
        names = frozenset(sample.entry.work for sample in samples)
        return {name: works.key_without(self._works[name], self._by, varied) for name in names}

    def _differences(self, samples: Iterable[Sample], with_build: bool = True) -> dict[str, str]:
        return works.differences({sample.entry.work: self._works[sample.entry.work] for sample in samples}, with_build)

    def _kept_apart(self, case: Case, parts: list[list[Sample]]) -> list[str]:
        if len(parts) == 1:
            return [""]
        differences = self._differences((part[0] for part in parts), with_build="build" not in self._by)
        labels = [
            differences[part[0].entry.work] or f"definition {number}" for number, part in enumerate(parts, start=1)
        ]
        only_builds = len({works.pooling_key(self._works[name], ["build"]) for name in differences}) == 1
        builds_differ = len({tuple(self._works[name].build.items()) for name in differences}) > 1
        way = "build" if only_builds and builds_differ and "build" not in self._by else "work"
        self._notes.append(
            Compared.WORK_KEPT_APART(scenario=case.scenario, differences=listed(labels, joint=" | "), by=way)
        )
        return labels

    def _groups(self, case: Case, samples: list[Sample], metric: str) -> list[Members]:
        read = self._reader(self._naming)
        cells = grouped(samples, lambda sample: (read(sample), self.sameness[sample.entry.work]))
        namesakes = Counter(values for values, _ in cells)
        mixed = len({work for _, work in cells}) > 1
        differences = self._differences((cell[0] for cell in cells.values()), "build" not in self._by) if mixed else {}
        if "work" not in self._by and not self._axes and any(differences.values()):
            flags = listed(differences.values(), joint=" | ")
            self._notes.append(Compared.BUILDS_GOT_OTHER_FLAGS(scenario=case.scenario, differences=flags))
        named = []
        for (values, _), cell in cells.items():
            parts = [self._name(self._naming, values)]
            if mixed and ("work" in self._by or namesakes[values] > 1):
                parts.append(differences[cell[0].entry.work])
            alone = cell[0].host if all(sample.host == cell[0].host for sample in cell) else EVERYONE
            named.append((" · ".join(filter(None, parts)) or alone, cell))
        return [Members(name, cell, metric) for name, cell in (self._merged(case, named) if self._axes else named)]

    def _merged(self, case: Case, named: list[tuple[str, list[Sample]]]) -> Iterator[tuple[str, list[Sample]]]:
        """Settings that led to the same options are one side, whatever their labels say."""
        read = self._reader([fact for fact in self._naming if not self._facts.axis(fact)])

        def identity(side: tuple[str, list[Sample]]) -> object:
            name, (sample, *_) = side
            return read(sample), self._configurations.get(sample.entry.work) or name

        for sides in grouped(named, identity).values():
            names = list(dict.fromkeys(name for name, _ in sides))
            if len(names) > 1:
                self._notes.append(Compared.EQUAL_OPTIONS(scenario=case.scenario, sides=names))
            yield " = ".join(names), [sample for _, cell in sides for sample in cell]


def case_titles(cases: list[Case]) -> dict[Case, str]:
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


_MOST_SIDES_TO_READ = 8
_MEMORY = "memory_gib"
# Equal machines report slightly different amounts of memory.
UNLIKE_MEMORY = 1.25


class Grouping(NamedTuple):
    by: tuple[str, ...]
    """The facts that name the sides."""
    within: tuple[str, ...] = ()
    """The facts that name kinds of host. Each kind gets its own rankings."""


def default_grouping(facts: FactReader, samples: Sequence[Sample]) -> Grouping:
    # One sample stands for all the repeats of a measurement.
    distinct = {(sample.case, sample.entry.work, id(sample.facts)): sample for sample in samples}.values()
    cases = list(grouped(distinct, lambda sample: sample.case).values())
    hosts = {sample.host for sample in distinct}
    hardware = _telling_hardware(facts, cases) if len(hosts) > 1 else ()
    kinds = _names_of_kinds(facts, cases, hardware)
    on_one_host = [of_host for case in cases for of_host in grouped(case, lambda sample: sample.host).values()]

    if _varies(facts, "build", cases):
        if _varies(facts, "build", on_one_host):
            return Grouping(("build",), kinds if hardware else ())
        return Grouping((*kinds, "build"))
    settings = _varied_settings(facts, samples)
    if kinds:
        return Grouping(kinds)
    if settings and not _varies(facts, "run", cases):
        return Grouping(settings)
    if len(hosts) > _MOST_SIDES_TO_READ:
        return Grouping(settings)
    return Grouping(next(((fact,) for fact in ("host", "run") if _varies(facts, fact, cases)), ()))


def _varies(facts: FactReader, fact: str, sets: Sequence[Sequence[Sample]]) -> bool:
    read = facts.reader(fact)
    return any(len(samples) > 1 and len(set(map(read, samples))) > 1 for samples in sets)


def _varied_settings(facts: FactReader, samples: Sequence[Sample]) -> tuple[str, ...]:
    """The variants and swept flags that have several values in one step."""
    by_case: dict[Case, Sample] = {sample.case: sample for sample in samples} if facts.settings else {}
    steps = list(grouped(by_case.values(), lambda sample: (sample.case.scenario, sample.case.step)).values())
    return tuple(fact for fact in facts.settings if _varies(facts, fact, steps))


def _split(facts: FactReader, names: Sequence[str], sets: Sequence[Sequence[Sample]]) -> list[list[Sample]]:
    parts = [list(samples) for samples in sets]
    for read in map(facts.reader, names):
        parts = [part for samples in parts for part in grouped(samples, read).values()]
    return parts


def _telling_hardware(facts: FactReader, sets: Sequence[Sequence[Sample]]) -> tuple[str, ...]:
    """The first facts that are enough to keep all unlike hosts apart."""
    # The scenarios of a suite mostly ran on the same hosts.
    parts = list({tuple(id(sample.facts) for sample in samples): list(samples) for samples in sets}.values())
    telling = []
    for fact in HARDWARE:
        if any(map(_has_unlike_memory, parts)) if fact == _MEMORY else _varies(facts, fact, parts):
            telling.append(fact)
            parts = _split(facts, [fact], parts)
    return tuple(telling)


def _has_unlike_memory(samples: Sequence[Sample]) -> bool:
    sizes = [size for sample in samples if isinstance(size := sample.facts.get(_MEMORY), int | float)]
    return bool(sizes) and max(sizes) > UNLIKE_MEMORY * min(sizes)


def _names_of_kinds(facts: FactReader, cases: list[list[Sample]], hardware: tuple[str, ...]) -> tuple[str, ...]:
    """The user's own names are preferred: inventory groups, if no group mixes hardware, and then host names."""
    kinds = max((len(_split(facts, hardware, [samples])) for samples in cases), default=0)
    if _varies(facts, "groups", cases):
        groups = max(len(facts.values("groups", samples)) for samples in cases)
        is_readable = groups <= max(kinds, _MOST_SIDES_TO_READ)
        if is_readable and not _telling_hardware(facts, _split(facts, ["groups"], cases)):
            return ("groups",)
    if hardware and kinds <= _MOST_SIDES_TO_READ:
        is_one_host_each = not _varies(facts, "host", _split(facts, hardware, cases))
        if is_one_host_each and not _telling_hardware(facts, _split(facts, ["host"], cases)):
            return ("host",)
    return hardware
