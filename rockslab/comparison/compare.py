"""From the digests of some runs, and a question, to the answer."""

from collections.abc import Sequence

from rockslab.comparison.confounders import confounders
from rockslab.comparison.facts import FactReader, resolve
from rockslab.comparison.groups import Members, Trial, trial
from rockslab.comparison.metrics import sense_of
from rockslab.comparison.model import Comparison, Question, Ranking
from rockslab.comparison.outliers import Candidate, outliers
from rockslab.comparison.sample_sets import SampleSet, Sorter
from rockslab.comparison.samples import Pool, Sample, pool_of
from rockslab.errors import LabError
from rockslab.results.digest import Digest
from rockslab.results.repeats import grouped

_MOST_GROUPS_TO_READ = 8
_KINDS = ("cpu_model", "drive_model", "cores")
_NOT_GROUPS = ("scenario", "step", "benchmark", "engine")
_ADVICE = {
    "one host": "One host cannot speak for its kind: a verdict needs two a side. `--by host` compares the hosts.",
    "one sample": "One sample gives no verdict. Run with `-e repeats=5`.",
}


def compare(digests: Sequence[Digest], question: Question) -> Comparison:
    pool = pool_of(digests)
    facts, samples, notes = FactReader(pool), pool.samples, pool.notes
    for condition in question.only:
        samples = facts.only(condition, samples)
    valid = [sample for sample in samples if sample.entry.metrics]
    by = tuple(dict.fromkeys(map(facts.name, question.by))) or _default_by(facts, valid)
    if wrong := [fact for fact in by if fact in _NOT_GROUPS]:
        raise LabError(
            f"Each {wrong[0]} is other work, with a ranking of its own. Choose one with --only {wrong[0]}=NAME."
        )
    known_metrics = {name for sample in valid for name in sample.entry.metrics} if question.metrics else set()
    metrics = list(dict.fromkeys(resolve("metric", name, known_metrics) for name in question.metrics))

    sorter = Sorter(pool, facts, by, notes)
    sample_sets = list(sorter.sample_sets(valid, metrics))
    names = {group.name for sample_set in sample_sets for group in sample_set.groups}
    wanted = resolve("group", question.baseline, names) if question.baseline else ""
    baselines = [_baseline(sample_set, wanted, notes) for sample_set in sample_sets]
    trials = [
        {group: trial(group, baseline, "host" in by) for group in sample_set.groups if group is not baseline}
        for sample_set, baseline in zip(sample_sets, baselines, strict=True)
    ]
    count = sum(bool(trial.estimate) for found in trials for trial in found.values())
    rankings = [
        _ranking(pool, sample_set, baseline, found, count)._replace(
            outliers=outliers(_candidates(sample_set, by, sorter.sameness), sense_of(sample_set.metric))
        )
        for sample_set, baseline, found in zip(sample_sets, baselines, trials, strict=True)
    ]
    notes += confounders(sample_sets, by)
    notes += [_ADVICE[trial.basis] for found in trials for trial in found.values() if trial.basis in _ADVICE]
    shown = {sample.host for sample in samples} if question.only else pool.hosts
    hosts = {name: host for name, host in pool.hosts.items() if name in shown}
    return Comparison(pool.runs, by, count, list(dict.fromkeys(notes)), rankings, hosts)


def _default_by(facts: FactReader, samples: Sequence[Sample]) -> tuple[str, ...]:
    """What the user most likely came to compare."""
    cases = grouped(samples, lambda sample: sample.case).values()

    def varies(fact: str) -> bool:
        return any(len(facts.values(fact, found)) > 1 for found in cases)

    hosts = len({sample.host for sample in samples})
    kind = next((fact for fact in (*_KINDS, "groups") if varies(fact)), None)
    kinds = len(facts.values(kind, samples)) if kind else hosts
    if varies("build"):
        return ("build", kind) if kind in _KINDS and kinds < hosts else ("build",)
    if kind and kinds < hosts and (kind != "groups" or kinds <= _MOST_GROUPS_TO_READ):
        return (kind,)
    if hosts > _MOST_GROUPS_TO_READ:
        return ()
    return ("host",) if varies("host") else ("run",) if varies("run") else ()


def _baseline(sample_set: SampleSet, wanted: str, notes: list[str]) -> Members:
    """Never chosen by its result: the best of many equals would seem better than the worst."""
    largest = max(sample_set.groups, key=lambda group: len(group.hosts))
    named = next((group for group in sample_set.groups if group.name == wanted), None)
    if wanted and not named:
        notes.append(f"{wanted} has no result for {sample_set.title}, where the baseline is {largest.name}.")
    return named or largest


def _ranking(
    pool: Pool, sample_set: SampleSet, baseline: Members, trials: dict[Members, Trial], comparisons: int
) -> Ranking:
    sense, case = sense_of(sample_set.metric), sample_set.case
    groups = [
        members.group(trials[members].contrast(comparisons, sense) if members in trials else None)
        for members in sample_set.groups
    ]
    return Ranking(
        title=sample_set.title,
        scenario=case.scenario,
        step=case.step,
        benchmark=case.benchmark,
        parameters=dict(case.parameters),
        metric=sample_set.metric,
        better=sense.better,
        baseline=baseline.name,
        published=pool.published[case].get(sample_set.metric),
        comparable=all(
            sample.entry.comparable
            for group in sample_set.groups
            for found in group.samples.values()
            for sample in found
        ),
        groups=sorted(groups, key=lambda group: group.median, reverse=sense.better != "lower"),
        outliers=[],
        options=_differing_options(pool, sample_set),
    )


def _differing_options(pool: Pool, sample_set: SampleSet) -> dict[str, dict[str, str | None]]:
    works = {group.name: next(iter(group.samples.values()))[0].entry.work for group in sample_set.groups}
    known = {name: pool.options[work] for name, work in works.items() if pool.options.get(work)}
    if len({works[name] for name in known}) < 2:
        return {}
    names = sorted({option for options in known.values() for option in options})
    table = {option: {name: options.get(option) for name, options in known.items()} for option in names}
    return {option: values for option, values in table.items() if len(set(values.values())) > 1}


def _candidates(sample_set: SampleSet, by: Sequence[str], sameness: dict[str, str]) -> list[Candidate]:
    return [
        Candidate(
            host, "" if "host" in by else group.name, sameness[found[0].entry.work], group.hosts[host].median, found
        )
        for group in sample_set.groups
        for host, found in group.samples.items()
    ]
