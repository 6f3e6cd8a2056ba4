"""From the digests of some runs, and a question, to the answer."""

from collections.abc import Sequence

from rockslab.analysis.comparison.answer import answer, scenario_weights
from rockslab.analysis.comparison.confounders import confounders, other_differences, tree_differences
from rockslab.analysis.comparison.facts import HARDWARE, FactReader, resolve, show_fact
from rockslab.analysis.comparison.groups import CANNOT_TELL, ONE_SAMPLE, Members, Trial, count_paired_hosts, trial
from rockslab.analysis.comparison.metrics import sense_of
from rockslab.analysis.comparison.model import Comparison, Group, Question, Ranking
from rockslab.analysis.comparison.outliers import Candidate, outliers
from rockslab.analysis.comparison.overall import Rules, differs
from rockslab.analysis.comparison.sample_sets import Grouping, SampleSet, Sorter, default_grouping
from rockslab.analysis.comparison.samples import Pool, Sample, pool_of
from rockslab.analysis.comparison.sentences import cost_differences
from rockslab.errors import LabError
from rockslab.phrases import listed
from rockslab.results.digest import Digest

_NOT_GROUPS = ("scenario", "step", "benchmark", "engine")


def compare(digests: Sequence[Digest], question: Question) -> Comparison:
    pool = pool_of(digests)
    facts, samples, notes = FactReader(pool), pool.samples, pool.notes
    for condition in question.only:
        samples = facts.only(condition, samples)
    valid = [sample for sample in samples if sample.entry.metrics]
    by, within = _grouping(question, facts, valid)
    known_metrics = {name for sample in valid for name in sample.entry.metrics} if question.metrics else set()
    metrics = list(dict.fromkeys(resolve("metric", name, known_metrics) for name in question.metrics))
    weights = scenario_weights(question.weights, {sample.case.scenario for sample in samples})

    sorter = Sorter(pool, facts, by, notes, within)
    sample_sets = list(sorter.sample_sets(valid, metrics))
    names = {group.name for sample_set in sample_sets for group in sample_set.groups}
    wanted = resolve("group", question.baseline, names) if question.baseline else ""
    baselines = {id(sample_set): _baseline(sample_set, wanted, notes) for sample_set in sample_sets}
    trials = [_trials(sample_set, baselines[id(sample_set)], notes) for sample_set in sample_sets]
    count = sum(bool(trial.estimate) for found in trials for trial in found.values())
    rules = Rules(count, pool.alpha, question.precision or pool.precision)
    are_kinds = any(fact in (*HARDWARE, "groups") for fact in by)
    rankings = [
        _ranking(pool, sample_set, baselines[id(sample_set)], found, rules)._replace(
            outliers=outliers(_candidates(sample_set, by, sorter.sameness), sense_of(sample_set.metric), are_kinds)
        )
        for sample_set, found in zip(sample_sets, trials, strict=True)
    ]

    main_sets = [sample_set for sample_set in sample_sets if not metrics or sample_set.metric == metrics[0]]
    label = by[0] if len(by) == 1 and by[0] not in (*HARDWARE, "host", "run", "build", "groups") else ""
    found = answer(main_sets, [baselines[id(sample_set)].name for sample_set in main_sets], weights, rules, label)
    if found:
        caveats = [*other_differences(main_sets, by, pool.works), *tree_differences(main_sets, pool.works)]
        found = found._replace(caveats=[*caveats, *_without_results(samples, valid, sorter), *found.caveats])
    notes += confounders(sample_sets, by)
    if within:
        notes.append(f"Each kind of host has its own rankings. `--by {','.join(within)}` compares the kinds.")
    is_said = found and ONE_SAMPLE in found.sentences[0].lower()
    if not is_said and any(trial.basis == ONE_SAMPLE for found in trials for trial in found.values()):
        notes.append("One sample gives no verdict. Run with `-e repeats=5`.")
    shown = {sample.host for sample in samples} if question.only else pool.hosts
    hosts = {name: host for name, host in pool.hosts.items() if name in shown}
    return Comparison(pool.runs, by, count, list(dict.fromkeys(notes)), rankings, hosts, found, rules.alpha)


def _grouping(question: Question, facts: FactReader, valid: Sequence[Sample]) -> Grouping:
    by = tuple(dict.fromkeys(fact for typed in question.by for fact in facts.names_of(typed)))
    if wrong := [fact for fact in by if fact in _NOT_GROUPS]:
        raise LabError(
            f"Each {wrong[0]} is different work, with a ranking of its own. Choose it with --only {wrong[0]}=NAME."
        )
    return Grouping(by) if by else default_grouping(facts, valid)


def _without_results(samples: Sequence[Sample], valid: Sequence[Sample], sorter: Sorter) -> list[str]:
    """Sides, scenarios and hosts whose measurements are all invalid are in no ranking, so they are named here."""
    if len(valid) == len(samples):
        return []
    names = [
        *sorted(sorter.sides(sample for sample in samples if not sample.entry.metrics) - sorter.sides(valid)),
        *sorted({sample.case.scenario for sample in samples} - {sample.case.scenario for sample in valid}),
        *sorted({sample.host for sample in samples} - {sample.host for sample in valid}),
    ]
    return [f"Left out, with no valid result at all: {listed(names, 8)}."] if names else []


def _trials(sample_set: SampleSet, baseline: Members, notes: list[str]) -> dict[Members, Trial]:
    if unpaired := count_paired_hosts(sample_set.groups, baseline):
        notes.append(f"{sample_set.title}: hosts without a result on every side are left out ({listed(unpaired)}).")
    return {group: trial(group, baseline) for group in sample_set.groups if group is not baseline}


def _baseline(sample_set: SampleSet, wanted: str, notes: list[str]) -> Members:
    """The baseline is never chosen by its result, because the best of many equal groups seems better than the worst."""
    largest = max(sample_set.groups, key=lambda group: len(group.hosts))
    named = next((group for group in sample_set.groups if group.name == wanted), None)
    if wanted and not named:
        notes.append(f"{wanted} has no result for {sample_set.title}, where the baseline is {largest.name}.")
    return named or largest


def _group(members: Members, baseline: Members, found: Trial | None, metric: str, rules: Rules) -> Group:
    if not found:
        return members.group(None, rules.alpha)
    contrast = found.contrast(rules.correction(), sense_of(metric), rules.precision)
    to_settle = found.to_settle(rules.correction(), rules.precision) if contrast.verdict == CANNOT_TELL else ""
    why = cost_differences(members, baseline) if differs(contrast) else ()
    return members.group(contrast, rules.alpha)._replace(to_settle=to_settle, why=why)


def _ranking(
    pool: Pool, sample_set: SampleSet, baseline: Members, trials: dict[Members, Trial], rules: Rules
) -> Ranking:
    sense, case = sense_of(sample_set.metric), sample_set.case
    groups = [_group(members, baseline, trials.get(members), sample_set.metric, rules) for members in sample_set.groups]
    return Ranking(
        title=sample_set.title,
        scenario=case.scenario,
        step=case.step,
        benchmark=case.benchmark,
        parameters=dict(case.parameters),
        metric=sample_set.metric,
        better=sense.better,
        baseline=baseline.name,
        published=pool.published.get(case, {}).get(sample_set.metric),
        comparable=all(sample.entry.comparable for group in sample_set.groups for sample in group.all_samples),
        groups=sorted(groups, key=lambda group: group.estimate, reverse=sense.better != "lower"),
        outliers=[],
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
        Candidate(host, kind(group, found[-1]), sameness[found[0].entry.work], group.hosts[host].median, found)
        for group in sample_set.groups
        for host, found in group.samples.items()
    ]
