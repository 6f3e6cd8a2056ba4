"""Sorting the samples of many runs into tracks. A track is one measurement of the same work on one kind of host."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rockslab.analysis.comparison import works
from rockslab.analysis.comparison.facts import show_fact
from rockslab.analysis.comparison.sample_sets import UNLIKE_MEMORY, case_titles
from rockslab.analysis.comparison.samples import Pool, Sample, default_metric
from rockslab.analysis.history.runs import DatedRun
from rockslab.engines.metrics import metric_named
from rockslab.findings import Finding
from rockslab.findings.analysis import Compared
from rockslab.metrics import Direction
from rockslab.phrases import counted, listed
from rockslab.results.digest import Case
from rockslab.results.repeats import grouped, summary
from rockslab.results.work import WorkDone, fingerprint

Reader = Callable[[Sample], str]
Splitter = Callable[[list[Sample]], Reader]
"""Given some samples, it returns a reader whose values divide them."""

_KIND_OF_HOST = ("cpu_model", "instance_type", "cores")
_STORAGE = ("data_storage", "drive_model", "drives")
_COMMIT_IN_TITLE = re.compile(r"[@ ][0-9a-f]{10}(\+[0-9a-f]{6})?\b")
_MOST_RETURNS = 3
"""A fact that returns to an earlier value more often than this, and in over a tenth of the runs, alternates."""


class RunFigure(NamedTuple):
    """A track's figure in one run."""

    run: DatedRun
    value: float
    """The summary over the hosts of each host's summary, as in a comparison."""
    samples: list[Sample]

    @property
    def work(self) -> WorkDone:
        return self.run.digest.works[self.samples[0].entry.work]


class Track(NamedTuple):
    title: str
    case: Case
    metric: str
    figures: list[RunFigure]
    """Oldest first."""

    @property
    def direction(self) -> Direction:
        return metric_named(self.metric).direction


class Tracker:
    """It adds to `notes` whatever it keeps apart or leaves out."""

    def __init__(self, runs: Sequence[DatedRun], pool: Pool, notes: list[Finding]) -> None:
        self._runs, self._works, self._notes = {run.name: run for run in runs}, pool.works, notes
        self._asked = {name: fingerprint(work.asked) for name, work in pool.works.items()}

    def tracks(self, samples: Sequence[Sample], metrics: Sequence[str]) -> Iterator[Track]:
        """`samples` are valid, and in date order."""
        cases = grouped(samples, lambda sample: sample.case)
        for case, title in case_titles(list(cases)).items():
            for words, part in self._parts(cases[case]):
                name = " · ".join([title, *words])
                for metric in metrics or default_metric(part):
                    if figures := self._figures(name, part, metric):
                        yield Track(name, case, metric, figures)

    def _parts(self, samples: list[Sample]) -> list[tuple[list[str], list[Sample]]]:
        """Each part comes with the words that tell it from the other parts."""
        parts: list[tuple[list[str], list[Sample]]] = [([], samples)]
        splitters: list[Splitter] = [self._work, *map(_always, _KIND_OF_HOST), _memory, self._build]
        for reader_for in (*splitters, *map(_if_side_by_side, _STORAGE)):
            split = [(words, grouped(part, reader_for(part))) for words, part in parts]
            parts = [
                ([*words, value] if len(groups) > 1 else words, part)
                for words, groups in split
                for value, part in groups.items()
            ]
        return parts

    def _work(self, samples: list[Sample]) -> Reader:
        """Work is the same if the user asked for the same, although each release may need other flags for it."""
        asked = {self._asked[sample.entry.work]: self._works[sample.entry.work] for sample in samples}
        names = works.differences({key: work._replace(build={}, flags={}) for key, work in asked.items()}, False)
        if len(set(names.values())) < len(names):
            names = {key: f"{name} definition {at}".strip() for at, (key, name) in enumerate(names.items(), start=1)}
        if len(names) > 1:
            kinds = listed(names.values(), joint=" | ")
            self._notes.append(Compared.WORK_FOLLOWED_APART(scenario=samples[0].case.scenario, differences=kinds))
        return lambda sample: names[self._asked[sample.entry.work]]

    def _build(self, samples: list[Sample]) -> Reader:
        """`main@1a2b3c4d5e` is `main` on each night. Builds that share a run and such a name get their place in it."""
        names = {}
        for run, of_run in grouped(samples, lambda sample: sample.run).items():
            seen: Counter[str] = Counter()
            for title in dict.fromkeys(self._works[sample.entry.work].build_title for sample in of_run):
                seen[name := _COMMIT_IN_TITLE.sub("", title)] += 1
                names[run, title] = name if seen[name] == 1 else f"{name}, build {seen[name]}"
        return _unless_in_sequence(
            lambda sample: names[sample.run, self._works[sample.entry.work].build_title], samples
        )

    def _figures(self, title: str, samples: list[Sample], metric: str) -> list[RunFigure]:
        figures = []
        having = (sample for sample in samples if metric in sample.entry.metrics)
        for run, of_run in grouped(having, lambda sample: sample.run).items():
            hosts = grouped(of_run, lambda sample: sample.host).values()
            value = summary([summary([sample.entry.metrics[metric] for sample in repeats]) for repeats in hosts])
            figures.append(RunFigure(self._runs[run], value, of_run))
        if zeros := [figure.run.name for figure in figures if figure.value <= 0]:
            self._notes.append(Compared.ZERO_LEFT_OUT(measurement=title, metric=metric, runs=listed(zeros, 3)))
        return [figure for figure in figures if figure.value > 0]


def _always(fact: str) -> Splitter:
    def read(sample: Sample) -> str:
        value = sample.facts.get(fact)
        return counted(value, fact.removesuffix("s")) if isinstance(value, int) else show_fact(value)

    return lambda _: read


def _if_side_by_side(fact: str) -> Splitter:
    return lambda samples: _unless_in_sequence(_always(fact)(samples), samples)


def _memory(samples: list[Sample]) -> Reader:
    sizes = {size for sample in samples if isinstance(size := sample.facts.get("memory_gib"), int | float)}
    classes: dict[str, float] = {}
    smallest = 0.0
    for size in sorted(sizes):
        smallest = classes[str(size)] = size if size > UNLIKE_MEMORY * smallest else smallest
    return lambda sample: f"{show_fact(classes.get(str(sample.facts.get('memory_gib'))))} GiB"


def _unless_in_sequence(read: Reader, samples: list[Sample]) -> Reader:
    """A fact splits a track if its values share a run, or alternate. Otherwise a new value is an event in the track."""
    by_run = grouped(samples, lambda sample: sample.run)
    values = [frozenset(map(read, of_run)) for of_run in by_run.values()]
    returns = len(list(groupby(values))) - len(set(values))
    is_alternating = returns > max(_MOST_RETURNS, len(values) / 10)
    return read if is_alternating or any(len(in_one_run) > 1 for in_one_run in values) else lambda _: ""
