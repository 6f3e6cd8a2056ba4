"""Telling different work apart, and saying in what it differs."""

from collections.abc import Collection, Mapping

from rockslab.phrases import clipped, listed
from rockslab.results.work import WorkDone, fingerprint


def build_names(works: Mapping[str, WorkDone]) -> dict[str, str]:
    """By work. A build has one name, whatever it was asked for as, and no two builds have the same."""
    titles: dict[str, str] = {}
    namesakes: dict[str, dict[str, dict[str, str]]] = {}
    for work in works.values():
        title = titles.setdefault(_build_key(work), work.build_title)
        namesakes.setdefault(title, {})[_build_key(work)] = work.build
    names = {
        key: f"{title} ({difference})" if difference else title
        for title, builds in namesakes.items()
        for key, difference in _told_apart(builds).items()
    }
    return {name: names[_build_key(work)] for name, work in works.items()}


def _build_key(work: WorkDone) -> str:
    """One commit gives several programs, whose titles start differently."""
    return fingerprint([work.build, work.build_title.split()[:1]])


def pooling_key(work: WorkDone, by: Collection[str]) -> str:
    """Works with one key may stand in one ranking. Builds get other flags for the same request, by translation."""
    if "work" in by:
        return ""
    return fingerprint(work.asked if "build" in by else [work.flags, work.build])


def sameness_key(work: WorkDone) -> str:
    """Only works with one key may be averaged."""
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
    # `num (load)` says nothing that `num` has not said.
    telling = [
        name
        for name, values in columns.items()
        if len(set(values)) > 1 and (" (" not in name or columns.get(name.partition(" (")[0]) != values)
    ]
    telling.sort(key=lambda name: " (" in name)
    whole = {key: [f"{name}={table.get(name, 'unset')}" for name in telling] for key, table in tables.items()}
    short = {key: listed((clipped(item.removeprefix("build=")) for item in items), 3) for key, items in whole.items()}
    if len(set(short.values())) == len({tuple(items) for items in whole.values()}):
        return short
    return {key: f"{short[key]}, #{fingerprint(items)[:6]}" for key, items in whole.items()}
