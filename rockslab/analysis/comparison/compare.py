"""From the digests of some runs, and a question, to the answer."""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison import exercised
from rockslab.analysis.comparison.answer import answer, scenario_weights
from rockslab.analysis.comparison.confounders import confounders, other_differences, tree_differences
from rockslab.analysis.comparison.facts import HARDWARE, FactReader, metrics_meant, resolve, show_fact
from rockslab.analysis.comparison.grid import grid_of
from rockslab.analysis.comparison.grid_sentences import grid_in_words
from rockslab.analysis.comparison.groups import Members, Trial, count_paired_hosts, trial
from rockslab.analysis.comparison.leads import changes_of_lead
from rockslab.analysis.comparison.model import (
    Answer,
    AnswerKind,
    Basis,
    Comparison,
    Group,
    Question,
    Ranking,
    VerdictKind,
)
from rockslab.analysis.comparison.outliers import Candidate, outliers
from rockslab.analysis.comparison.overall import Rules
from rockslab.analysis.comparison.purchases import purchases
from rockslab.analysis.comparison.sample_sets import Grouping, SampleSet, Sorter, default_grouping
from rockslab.analysis.comparison.samples import Pool, Sample, pool_of
from rockslab.analysis.comparison.sentences import cost_differences
from rockslab.engines.metrics import metric_named
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.analysis import Caveat, Compared
from rockslab.phrases import listed
from rockslab.results.digest import Digest

_NOT_GROUPS = ("scenario", "step", "benchmark", "engine")


class _Contest(NamedTuple):
    """A set of samples, with each of its groups tried against its baseline."""

    sample_set: SampleSet
    baseline: Members
    trials: dict[Members, Trial]


def compare(digests: Sequence[Digest], question: Question) -> Comparison:
    pool = pool_of(digests)
    facts, samples, notes = FactReader(pool), pool.samples, pool.notes
    for condition in question.only:
        samples = facts.only(condition, samples)
    valid = [sample for sample in samples if sample.entry.metrics]
    by, within = _grouping(question, facts, valid)
    metrics = metrics_meant(question.metrics, valid)
    weights = scenario_weights(question.weights, {sample.case.scenario for sample in samples})

    sorter = Sorter(pool, facts, by, notes, within)
    sample_sets = list(sorter.sample_sets(valid, metrics))
    contests = _contests(sample_sets, question.baseline, notes)
    trials = [trial for contest in contests for trial in contest.trials.values()]
    rules = Rules(sum(bool(trial.estimate) for trial in trials), pool.alpha, question.precision or pool.precision)
    rankings = [_ranking(pool, contest, rules, by, sorter.sameness) for contest in contests]

    whole = _answer(pool, contests, metrics, weights, rules, by, _without_results(samples, valid, sorter))
    if whole:
        counted = [
            each
            for each in sample_sets
            if each.title in whole.weights and each.metric in (metrics[:1] or [each.metric])
        ]
        whole = _along_the_sweep(whole, counted, [facts.axis(fact) for fact in by], pool, rules)
    notes += confounders(sample_sets, by)
    if within:
        notes.append(Compared.KINDS_RANKED_APART(by=",".join(within)))
    if _hides_a_single_sample(whole, trials):
        notes.append(Compared.ONE_SAMPLE())
    shown = {sample.host for sample in samples} if question.only else pool.hosts
    hosts = {name: host for name, host in pool.hosts.items() if name in shown}
    comparison = Comparison(
        pool.runs, by, rules.comparisons, list(dict.fromkeys(notes)), rankings, hosts, whole, rules.alpha
    )
    return comparison if metrics else comparison._replace(purchases=purchases(sample_sets, whole, pool))


def _along_the_sweep(
    whole: Answer, counted: Sequence[SampleSet], by: Sequence[str], pool: Pool, rules: Rules
) -> Answer:
    """`by` has the swept parameter of each fact that names the sides. It is empty for any other fact."""
    if len(by) > 1 and all(by) and (grid := grid_of(counted, by, rules)):
        said, asides = grid_in_words(grid)
        return whole._replace(grid=grid, sentences=said, asides=asides)
    return whole._replace(sentences=[*whole.sentences, *changes_of_lead(counted, pool.axes, rules)])


def _contests(sample_sets: Sequence[SampleSet], typed_baseline: str, notes: list[Finding]) -> list[_Contest]:
    names = {group.name for sample_set in sample_sets for group in sample_set.groups}
    wanted = resolve("group", typed_baseline, names) if typed_baseline else ""
    baselines = [_baseline(sample_set, wanted, notes) for sample_set in sample_sets]
    return [
        _Contest(sample_set, baseline, _trials(sample_set, baseline, notes))
        for sample_set, baseline in zip(sample_sets, baselines, strict=True)
    ]


def _answer(
    pool: Pool,
    contests: Sequence[_Contest],
    metrics: Sequence[str],
    weights: dict[str, float],
    rules: Rules,
    by: Sequence[str],
    without_results: list[Finding],
) -> Answer | None:
    """Of several metrics that were asked for, only the first counts."""
    counted = [contest for contest in contests if not metrics or contest.sample_set.metric == metrics[0]]
    sample_sets = [contest.sample_set for contest in counted]
    label = by[0] if len(by) == 1 and by[0] not in (*HARDWARE, "host", "run", "build", "groups") else ""
    whole = answer(sample_sets, [contest.baseline.name for contest in counted], weights, rules, label)
    if not whole:
        return None
    caveats = [*exercised.caveats(sample_sets, pool), *other_differences(sample_sets, by, pool.works)]
    caveats += tree_differences(sample_sets)
    return whole._replace(findings=[*caveats, *without_results, *whole.findings])


def _hides_a_single_sample(whole: Answer | None, trials: Sequence[Trial]) -> bool:
    """Whether a ranking has no verdict for lack of repeats, and the answer does not say so."""
    if whole and whole.kind is AnswerKind.ONE_SAMPLE:
        return False
    return any(trial.basis is Basis.ONE_SAMPLE for trial in trials)


def _grouping(question: Question, facts: FactReader, valid: Sequence[Sample]) -> Grouping:
    by = tuple(dict.fromkeys(fact for typed in question.by for fact in facts.names_of(typed)))
    if wrong := [fact for fact in by if fact in _NOT_GROUPS]:
        raise LabError(
            f"Each {wrong[0]} is different work, with a ranking of its own. Choose it with --only {wrong[0]}=NAME."
        )
    return Grouping(by) if by else default_grouping(facts, valid)


def _without_results(samples: Sequence[Sample], valid: Sequence[Sample], sorter: Sorter) -> list[Finding]:
    """Sides, scenarios and hosts whose measurements are all invalid are in no ranking, so they are named here."""
    if len(valid) == len(samples):
        return []
    names = [
        *sorted(sorter.sides(sample for sample in samples if not sample.entry.metrics) - sorter.sides(valid)),
        *sorted({sample.case.scenario for sample in samples} - {sample.case.scenario for sample in valid}),
        *sorted({sample.host for sample in samples} - {sample.host for sample in valid}),
    ]
    return [Caveat.NO_VALID_RESULT(names=listed(names, 8))] if names else []


def _trials(sample_set: SampleSet, baseline: Members, notes: list[Finding]) -> dict[Members, Trial]:
    if unpaired := count_paired_hosts(sample_set.groups, baseline):
        notes.append(Compared.UNPAIRED_HOSTS(ranking=sample_set.title, hosts=unpaired))
    return {group: trial(group, baseline) for group in sample_set.groups if group is not baseline}


def _baseline(sample_set: SampleSet, wanted: str, notes: list[Finding]) -> Members:
    """The baseline is never chosen by its result, because the best of many equal groups seems better than the worst."""
    largest = max(sample_set.groups, key=lambda group: len(group.hosts))
    named = next((group for group in sample_set.groups if group.name == wanted), None)
    if wanted and not named:
        notes.append(Compared.OTHER_BASELINE(wanted=wanted, ranking=sample_set.title, baseline=largest.name))
    return named or largest


def _group(members: Members, contest: _Contest, rules: Rules) -> Group:
    if members is contest.baseline:
        return members.group(None, rules.alpha)
    tried = contest.trials[members]
    contrast = tried.contrast(rules.correction(), metric_named(contest.sample_set.metric).direction, rules.precision)
    group = members.group(contrast, rules.alpha)
    if contrast.kind is VerdictKind.CANNOT_TELL:
        return group._replace(to_settle=tried.to_settle(rules.correction(), rules.precision))
    if contrast.kind.differs:
        return group._replace(why=cost_differences(members, contest.baseline))
    return group


def _ranking(pool: Pool, contest: _Contest, rules: Rules, by: Sequence[str], sameness: dict[str, str]) -> Ranking:
    sample_set, baseline = contest.sample_set, contest.baseline
    case, direction = sample_set.case, metric_named(sample_set.metric).direction
    groups = [_group(members, contest, rules) for members in sample_set.groups]
    are_kinds = any(fact in (*HARDWARE, "groups") for fact in by)
    return Ranking(
        title=sample_set.title,
        scenario=case.scenario,
        step=case.step,
        benchmark=case.benchmark,
        parameters=dict(case.parameters),
        metric=sample_set.metric,
        better=direction.better,
        baseline=baseline.name,
        published=pool.published.get(case, {}).get(sample_set.metric),
        comparable=all(sample.entry.comparable for group in sample_set.groups for sample in group.all_samples),
        groups=sorted(groups, key=lambda group: group.estimate, reverse=direction.better != "lower"),
        outliers=outliers(_candidates(sample_set, by, sameness), direction, are_kinds),
        options=_differing_options(pool, sample_set),
    )


def _differing_options(pool: Pool, sample_set: SampleSet) -> dict[str, dict[str, str | None]]:
    works = {group.name: group.all_samples[0].entry.work for group in sample_set.groups}
    known = {name: pool.options[work] for name, work in works.items() if pool.options.get(work)}
    if len({works[name] for name in known}) < 2:
        return {}
    names = sorted({option for options in known.values() for option in options})
    table = {option: {name: options.get(option) for name, options in known.items()} for option in names}
    return {option: values for option, values in table.items() if len(set(values.values())) > 1}


def _candidates(sample_set: SampleSet, by: Sequence[str], sameness: dict[str, str]) -> list[Candidate]:
    def kind(group: Members, sample: Sample) -> str:
        """Where each host is a side, only its inventory groups say what kind of host it is."""
        return show_fact(sample.facts.get("groups")) if "host" in by else group.name

    return [
        Candidate(host, kind(group, samples[-1]), sameness[samples[0].entry.work], group.hosts[host], samples)
        for group in sample_set.groups
        for host, samples in group.samples.items()
    ]
