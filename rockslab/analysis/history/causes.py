"""What else differs between two runs of a track: the build, its options, and the hosts."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from rockslab.analysis.comparison.differences import changed_facts
from rockslab.analysis.comparison.facts import show_fact
from rockslab.analysis.history.tracks import RunFigure
from rockslab.phrases import listed

_UNSET = "unset"


class Suspect(NamedTuple):
    """Something that changed together with a figure."""

    what: str
    before: str
    after: str


def suspects(before: RunFigure, after: RunFigure) -> list[Suspect]:
    old_options, new_options = _options(before), _options(after)
    # An option that only one release has was not changed.
    options = [
        found for found in _differing(old_options, new_options) if found.what in old_options.keys() & new_options
    ]
    flags = _differing(before.work.flags, after.work.flags)
    shown = {found.what.rpartition(".")[2].removeprefix("--") for found in options}
    plain = {found.what for found in flags}
    return [
        *_differing(_of_the_build(before), _of_the_build(after)),
        *_of_the_hosts(before, after),
        *(found._replace(what=f"option {found.what}") for found in options),
        # `num (load)` says nothing that `num` has not said.
        *(
            found._replace(what=f"flag {found.what}")
            for found in flags
            if (name := found.what.partition(" (")[0]) not in shown and (name == found.what or name not in plain)
        ),
        *_differing({"rockslab": before.run.lab_version}, {"rockslab": after.run.lab_version}),
    ]


def limiter(figure: RunFigure) -> str:
    return Counter(sample.entry.limited_by or "unknown" for sample in figure.samples).most_common(1)[0][0]


def _differing(before: Mapping[str, str], after: Mapping[str, str]) -> list[Suspect]:
    found = (Suspect(name, before.get(name, _UNSET), after.get(name, _UNSET)) for name in {**before, **after})
    return [suspect for suspect in found if suspect.before != suspect.after]


def _of_the_build(figure: RunFigure) -> dict[str, str]:
    return figure.work.build | figure.work.made_with


def _options(figure: RunFigure) -> dict[str, str]:
    return figure.run.digest.options.get(figure.samples[0].entry.work, {})


def _of_the_hosts(before: RunFigure, after: RunFigure) -> list[Suspect]:
    """Each host is compared with itself. If no host is in both runs, the first hosts are compared."""
    old, new = ({sample.host: sample.facts for sample in side.samples} for side in (before, after))
    pairs = {host: (old[host], new[host]) for host in old if host in new}
    pairs = pairs or {"": (before.samples[0].facts, after.samples[0].facts)}
    hosts: dict[Suspect, list[str]] = {}
    for host, (earlier, later) in pairs.items():
        for fact in changed_facts(earlier, later):
            if fact not in ("groups", "compiler"):
                hosts.setdefault(Suspect(fact, show_fact(earlier[fact]), show_fact(later[fact])), []).append(host)
    found = [
        suspect if len(names) == len(pairs) else suspect._replace(what=f"{suspect.what} on {listed(names, 3)}")
        for suspect, names in hosts.items()
    ]
    if old.keys() == new.keys():
        return found
    # The hosts that came or went are named first, so that a shortened list still shows them.
    own = [listed(sorted(side, key=pairs.__contains__)) for side in (old, new)]
    return [Suspect("hosts", *own), *found]
