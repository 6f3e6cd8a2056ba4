"""Notes on what else may explain a difference between groups, and on what a group's figure mixes."""

from collections.abc import Iterator, Sequence

from rockslab.comparison.differences import changed_facts, separating_facts
from rockslab.comparison.sheets import Sheet
from rockslab.phrases import listed

_MOST_GROUPS = 8
_WEIGHTY = ("cpu_model", "instance_type", "drive_model", "data_storage", "compiler")


def confounders(sheets: Sequence[Sheet], by: Sequence[str]) -> Iterator[str]:
    # The sheets of a suite mostly have the same hosts in the same groups.
    layouts = {
        tuple(
            (host, found[0].run, found[-1].run) for group in sheet.groups for host, found in group.samples.items()
        ): sheet
        for sheet in sheets
    }
    for sheet in layouts.values():
        yield from _between(sheet, by)
        yield from _within(sheet, by)


def _between(sheet: Sheet, by: Sequence[str]) -> Iterator[str]:
    if 1 < len(sheet.groups) <= _MOST_GROUPS:
        tables = [[found[-1].facts for found in group.samples.values()] for group in sheet.groups]
        if others := [fact for fact in separating_facts(tables) if fact not in (*by, "groups")]:
            yield f"The groups also differ in {listed(others, 10)}, which may explain their results."


def _within(sheet: Sheet, by: Sequence[str]) -> Iterator[str]:
    changes: dict[str, list[str]] = {}
    for group in sheet.groups:
        for host, found in group.samples.items():
            first, *later = {sample.run: sample.facts for sample in found}.values()
            for fact in (fact for facts in later for fact in changed_facts(first, facts) if fact != "groups"):
                changes.setdefault(fact, []).append(host)
    for fact, hosts in changes.items():
        yield f"{fact} changed between runs that are pooled, on {listed(hosts)}. {_remedy(by, fact)}"
    for fact in (fact for fact in _WEIGHTY if fact not in changes):
        mixed = [
            group.name
            for group in sheet.groups
            if len({str(found[-1].facts.get(fact)) for found in group.samples.values()}) > 1
        ]
        if mixed:
            yield f"More than one {fact} is pooled in {listed(mixed)}. {_remedy(by, fact)}"


def _remedy(by: Sequence[str], fact: str) -> str:
    return f"`--by {','.join([*by, fact])}` parts them."
