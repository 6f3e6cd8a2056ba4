"""Notes on what else may explain a difference between groups, and on what a group's figure mixes."""

from collections.abc import Iterator, Sequence

from rockslab.comparison.differences import changed_facts, separating_facts
from rockslab.comparison.sample_sets import SampleSet
from rockslab.phrases import listed

_MOST_GROUPS = 8
_WEIGHTY = ("cpu_model", "instance_type", "drive_model", "data_storage", "compiler")


def confounders(sample_sets: Sequence[SampleSet], by: Sequence[str]) -> Iterator[str]:
    # The sample_sets of a suite mostly have the same hosts in the same groups.
    layouts = {
        tuple(
            (host, found[0].run, found[-1].run) for group in sample_set.groups for host, found in group.samples.items()
        ): sample_set
        for sample_set in sample_sets
    }
    for sample_set in layouts.values():
        yield from _between(sample_set, by)
        yield from _within(sample_set, by)


def _between(sample_set: SampleSet, by: Sequence[str]) -> Iterator[str]:
    if 1 < len(sample_set.groups) <= _MOST_GROUPS:
        tables = [[found[-1].facts for found in group.samples.values()] for group in sample_set.groups]
        if others := [fact for fact in separating_facts(tables) if fact not in (*by, "groups")]:
            yield f"The groups also differ in {listed(others, 10)}, which may explain their results."


def _within(sample_set: SampleSet, by: Sequence[str]) -> Iterator[str]:
    changes: dict[str, list[str]] = {}
    for group in sample_set.groups:
        for host, found in group.samples.items():
            first, *later = {sample.run: sample.facts for sample in found}.values()
            for fact in (fact for facts in later for fact in changed_facts(first, facts) if fact != "groups"):
                changes.setdefault(fact, []).append(host)
    for fact, hosts in changes.items():
        yield f"{fact} changed between runs that are pooled, on {listed(hosts)}. {_remedy(by, fact)}"
    for fact in (fact for fact in _WEIGHTY if fact not in changes):
        mixed = [
            group.name
            for group in sample_set.groups
            if len({str(found[-1].facts.get(fact)) for found in group.samples.values()}) > 1
        ]
        if mixed:
            yield f"More than one {fact} is pooled in {listed(mixed)}. {_remedy(by, fact)}"


def _remedy(by: Sequence[str], fact: str) -> str:
    return f"`--by {','.join([*by, fact])}` parts them."
