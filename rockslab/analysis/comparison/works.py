"""Telling different work apart, and saying in what it differs."""

from collections.abc import Collection, Iterable, Mapping

from rockslab.phrases import clipped, listed
from rockslab.results.work import WorkDone, fingerprint, flag_and_step


def with_builds_told_apart(works: Mapping[str, WorkDone], uses: Iterable[tuple[str, str]]) -> dict[str, WorkDone]:
    """Make the compiler's version and flags part of a build's identity where one host used several.

    `uses` are pairs of a host and a work. Between hosts these facts may differ without anyone's choice, because
    each host has its own compiler, and `-march=native` brings other flags on each CPU.
    """
    keys = {name: fingerprint(work.build) for name, work in works.items()}
    if len({(keys[name], *work.made_with.items()) for name, work in works.items()}) == len(set(keys.values())):
        return dict(works)
    seen: dict[tuple[str, str, str], set[frozenset[str]]] = {}
    for host, name in set(uses):
        for fact, value in works[name].made_with.items():
            seen.setdefault((keys[name], fact, host), set()).add(frozenset(_words(fact, value)))
    chosen: dict[str, dict[str, set[str]]] = {}
    for (key, fact, _), values in sorted(seen.items(), key=lambda pair: pair[0]):
        if len(values) > 1:
            varied = frozenset.union(*values) - frozenset.intersection(*values)
            chosen.setdefault(key, {}).setdefault(fact, set()).update(varied)

    def told_apart(name: str, work: WorkDone) -> WorkDone:
        telling = {
            fact: " ".join(word for word in _words(fact, work.made_with.get(fact, "")) if word in varied) or "default"
            for fact, varied in chosen.get(keys[name], {}).items()
        }
        return work._replace(build=work.build | telling)

    return {name: told_apart(name, work) for name, work in works.items()}


def _words(fact: str, value: str) -> list[str]:
    return value.split() if fact == "compiler flags" else [value]


def build_names(works: Mapping[str, WorkDone]) -> dict[str, str]:
    """By work. A build has one name, whatever it was asked for as, and no two builds have the same."""
    titles: dict[str, str] = {}
    namesakes: dict[str, dict[str, dict[str, str]]] = {}
    for work in works.values():
        title = titles.setdefault(_build_key(work), work.build_title)
        namesakes.setdefault(title, {})[_build_key(work)] = described_build(work)
    names = {
        key: f"{title} ({difference})" if difference else title
        for title, builds in namesakes.items()
        for key, difference in _told_apart(builds).items()
    }
    return {name: names[_build_key(work)] for name, work in works.items()}


def described_build(work: WorkDone) -> dict[str, str]:
    """The build's identity, with names for the usual allocators and compiler, which the identity leaves out."""
    usual = {"compiler": "gcc"} if "compiler" in work.made_with else {}
    if "jemalloc" in work.build:
        linked = "jemalloc" if work.build["jemalloc"] == "yes" else "not jemalloc"
        usual["allocator"] = work.made_with.get("allocator", linked)
    return usual | {fact: value for fact, value in work.build.items() if fact != "jemalloc"}


def _build_key(work: WorkDone) -> str:
    """One commit gives several programs, whose titles start differently."""
    return fingerprint([work.build, work.build_title.split()[:1]])


def pooling_key(work: WorkDone, by: Collection[str]) -> str:
    """Works with equal keys may be in one ranking. Translation gives builds different flags for the same request."""
    if "work" in by:
        return ""
    return fingerprint(work.asked if "build" in by else [work.flags, work.build])


def key_without(work: WorkDone, by: Collection[str], varied: Collection[str]) -> str:
    """`pooling_key`, for a ranking of variants or swept values. `varied` names what differs because of them."""
    asked = {name: value for name, value in work.asked.items() if flag_and_step(name)[0] not in varied}
    return "" if "work" in by else fingerprint([asked, "build" in by or work.build])


def varying(works: Collection[WorkDone]) -> set[str]:
    names = {name for work in works for name in work.asked}
    return {flag_and_step(name)[0] for name in names if len({work.asked.get(name) for work in works}) > 1}


def sameness_key(work: WorkDone) -> str:
    """Only works with equal keys may be averaged."""
    return pooling_key(work, ())


def differences(works: Mapping[str, WorkDone], with_build: bool = True) -> dict[str, str]:
    """For each work, what sets it apart from the others: what was asked for, where that tells them all apart."""
    distinct = len({sameness_key(work) for work in works.values()})
    builds = build_names(works) if with_build else {}
    tables = {name: ({"build": builds[name]} if builds else {}) for name in works}
    asked = {name: tables[name] | _without_scenario(work.asked) for name, work in works.items()}
    if len({fingerprint(table) for table in asked.values()}) == distinct:
        return _told_apart(asked)
    return _told_apart({name: asked[name] | work.flags for name, work in works.items()})


def _without_scenario(asked: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in asked.items() if name != "scenario"}


def _told_apart(tables: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    columns = {
        name: tuple(table.get(name, "unset") for table in tables.values()) for item in tables.values() for name in item
    }
    telling = []
    for name, values in columns.items():
        flag, step = flag_and_step(name)
        # `num (load)` says nothing that `num` has not said.
        if len(set(values)) > 1 and not (step and columns.get(flag) == values):
            telling.append(name)
    telling.sort(key=lambda name: bool(flag_and_step(name)[1]))
    whole = {key: [f"{name}={table.get(name, 'unset')}" for name in telling] for key, table in tables.items()}
    short = {key: listed((clipped(item.removeprefix("build=")) for item in items), 3) for key, items in whole.items()}
    if len(set(short.values())) == len({tuple(items) for items in whole.values()}):
        return short
    return {key: f"{short[key]}, #{fingerprint(items)[:6]}" for key, items in whole.items()}
