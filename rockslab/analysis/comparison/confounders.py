"""What else may explain a difference between the sides, and what a group's figure mixes."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median_low

from rockslab.analysis.comparison.facts import HARDWARE, Usual, changed_facts, separating_facts, show_fact, usual_facts
from rockslab.analysis.comparison.groups import Members
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.analysis.comparison.works import described_build
from rockslab.findings import Finding
from rockslab.findings.analysis import Caveat, Compared
from rockslab.phrases import clipped, listed
from rockslab.results.host_facts import Fact
from rockslab.results.work import WorkDone

_MOST_GROUPS = 8
_MOST_FACTS_WITH_VALUES = 6
_WEIGHTY = ("cpu_model", "instance_type", "drive_model", "data_storage", "compiler")
_OF_THE_BUILD = ("assertions", "allocator", "uncommitted changes", "cxxflags", "compiler", "compiler flags")
_IN_LABELS = ("allocator", "cxxflags")
_NONE_IF_ABSENT = {"uncommitted changes": "none", "cxxflags": "none"}
# A reader would take these facts of a host for the threads and the CPUs of the benchmark.
_CLEARER_NAMES = {"threads": "hardware threads", "cpus": "tuning.cpus"}
# These flags follow from the release and the host. They do not choose how the code is optimised.
_PLAIN_COMPILER_FLAGS = ("-D", "-W", "-I", "-std=")
# Trees differ if one side has at least this many times the level-0 files, or the levels, of another side.
_UNLIKE_TREES = 1.25


def confounders(sample_sets: Sequence[SampleSet], by: Sequence[str]) -> Iterator[Finding]:
    """Notes on groups that mix unlike hosts, and on hosts that changed."""
    for sample_set in _layouts(sample_sets):
        yield from _within(sample_set, by)


def _layouts(sample_sets: Sequence[SampleSet]) -> list[SampleSet]:
    """The sets of a suite mostly have the same hosts in the same groups, so one set stands for them."""
    layouts = {
        tuple(
            (group.name, id(samples[0].facts), id(samples[-1].facts))
            for group in sample_set.groups
            for samples in group.samples.values()
        ): sample_set
        for sample_set in sample_sets
    }
    return list(layouts.values())


def other_differences(
    sample_sets: Sequence[SampleSet], by: Sequence[str], works: Mapping[str, WorkDone]
) -> list[Finding]:
    """A caveat on the builds and a caveat on the hosts, with the value that each side has."""
    of_builds: dict[str, str] = {}
    of_hosts: dict[str, str] = {}
    for sample_set in _layouts(sample_sets):
        if 1 < len(sample_set.groups) <= _MOST_GROUPS:
            of_builds = _build_differences(sample_set.groups, works) | of_builds
            of_hosts = _host_differences(sample_set.groups) | of_hosts
    of_hosts = {fact: text for fact, text in of_hosts.items() if fact not in (*by, "groups", *of_builds)}
    of_builds = {fact: text for fact, text in of_builds.items() if fact not in by}
    caveats = [Caveat.BUILDS_DIFFER(differences=_with_values(of_builds))] if of_builds else []
    if of_hosts:
        caveats.append(Caveat.HOSTS_DIFFER(differences=_with_values(of_hosts)))
    return caveats


def _with_values(differences: Mapping[str, str]) -> str:
    first = [*_OF_THE_BUILD[:4], *HARDWARE]
    facts = sorted(differences, key=lambda fact: first.index(fact) if fact in first else len(first))
    shown = ", ".join(
        f"{_CLEARER_NAMES.get(fact, fact)} ({differences[fact]})" for fact in facts[:_MOST_FACTS_WITH_VALUES]
    )
    rest = listed(facts[_MOST_FACTS_WITH_VALUES:], 6)
    return f"{shown}, and in {rest}" if rest else shown


def by_side(values: Mapping[str, str]) -> str:
    """`a, b: 1; c: 2`"""
    sides: dict[str, list[str]] = {}
    for side, value in values.items():
        sides.setdefault(value, []).append(side)
    return "; ".join(f"{', '.join(names)}: {clipped(value)}" for value, names in sides.items())


def _host_differences(groups: Sequence[Members]) -> dict[str, str]:
    tables: dict[str, list[dict[str, Fact]]] = {
        group.name: [samples[-1].facts for samples in group.samples.values()] for group in groups
    }
    facts = separating_facts(list(tables.values()))
    usual = {name: usual_facts(hosts, facts) for name, hosts in tables.items()}
    return {fact: by_side({name: _shown(of_group.get(fact)) for name, of_group in usual.items()}) for fact in facts}


def _shown(usual: Usual | None) -> str:
    if usual is None:
        return "mixed"
    return "not recorded" if usual.value is None else show_fact(usual.value)


def _build_differences(groups: Sequence[Members], works: Mapping[str, WorkDone]) -> dict[str, str]:
    work_of = {group.name: works[group.all_samples[0].entry.work] for group in groups}
    tables = {name: _NONE_IF_ABSENT | described_build(work) | work.made_with for name, work in work_of.items()}
    differences = {}
    for fact in _OF_THE_BUILD:
        values = {name: table[fact] for name, table in tables.items() if fact in table}
        if fact == "compiler flags":
            values = _distinctive_flags(values, {name: table["cxxflags"].split() for name, table in tables.items()})
        is_in_names = fact in _IN_LABELS and all(value in name or value == "none" for name, value in values.items())
        if len(set(values.values())) > 1 and not is_in_names:
            differences[fact] = by_side(values)
    return differences


def _distinctive_flags(flags: Mapping[str, str], chosen: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The flags that not all sides have, apart from those that the user chose."""
    known = {word for words in chosen.values() for word in words}
    words = {
        name: [word for word in text.split() if not word.startswith(_PLAIN_COMPILER_FLAGS) and word not in known]
        for name, text in flags.items()
    }
    return {
        name: " ".join(word for word in of_side if not all(word in other for other in words.values()))
        or "no other flag"
        for name, of_side in words.items()
    }


def tree_differences(sample_sets: Sequence[SampleSet]) -> list[Finding]:
    """A read visits each level-0 file and each deeper level, so these two counts describe the tree's shape."""
    unlike = {}
    for sample_set in sample_sets:
        trees = {group.name: tree for group in sample_set.groups if (tree := _usual_tree(group))}
        counts = zip(*map(_shape, trees.values()), strict=True)
        if any(max(count) and max(count) >= _UNLIKE_TREES * min(count) for count in counts):
            unlike[sample_set.title] = trees
    if not unlike:
        return []
    title, trees = next(iter(unlike.items()))
    ends = sorted(trees, key=lambda name: sum(_shape(trees[name])))
    shown = {
        name: ", ".join(f"{files:,} in L{level}" for level, files in enumerate(trees[name]) if files) or "none"
        for name in (trees if len(trees) <= _MOST_GROUPS else (ends[0], ends[-1]))
    }
    where = f" in {title}" if len(unlike) > 1 else ""
    return [Caveat.TREES_DIFFER(rankings=list(unlike), where=where, files=by_side(shown))]


def _shape(tree: tuple[int, ...]) -> tuple[int, int]:
    return tree[0], sum(map(bool, tree[1:]))


def _usual_tree(group: Members) -> tuple[int, ...]:
    trees = [(sum(_shape(tree)), tree) for sample in group.all_samples if (tree := sample.entry.tree)]
    return median_low(trees)[1] if trees else ()


def _within(sample_set: SampleSet, by: Sequence[str]) -> Iterator[Finding]:
    changes: dict[str, list[str]] = {}
    for group in sample_set.groups:
        for host, samples in group.samples.items():
            first, *later = {sample.run: sample.facts for sample in samples}.values()
            for fact in (fact for facts in later for fact in changed_facts(first, facts) if fact != "groups"):
                changes.setdefault(fact, []).append(host)
    for fact, hosts in changes.items():
        yield Compared.FACT_CHANGED(fact=fact, hosts=list(dict.fromkeys(hosts)), by=",".join([*by, fact]))
    for fact in (fact for fact in _WEIGHTY if fact not in changes):
        for group in sample_set.groups:
            values = dict.fromkeys(show_fact(samples[-1].facts.get(fact)) for samples in group.samples.values())
            if len(values) > 1:
                mixed = listed(values, joint=" | ")
                yield Compared.GROUP_MIXES_HOSTS(group=group.name, fact=fact, values=mixed, by=",".join([*by, fact]))
