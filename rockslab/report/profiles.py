"""Profiles as tables, and as flame graphs, which templates/report/profile.html.j2 draws as nested boxes."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from markupsafe import Markup

from rockslab.analysis.profiles.recorded import Recorded, recorded_in
from rockslab.analysis.profiles.stacks import KERNEL_MARK, Differential, Profile, Stack, differentials, function_name
from rockslab.phrases import counted, listed
from rockslab.report.remarks import Remark, show_remarks
from rockslab.report.table import Row, Table, show_table
from rockslab.results.model import Results
from rockslab.templates import render_html

_MOST_FUNCTIONS = 10
_MOST_PROFILES = 12
"""A flame graph takes up to 300 kB of the page."""
_LONGEST_NAME = 80
_NARROWEST = 0.002
"""Of the whole graph: about two pixels. Narrower frames would only make the page large."""


class Frame(NamedTuple):
    name: str
    width: float
    """As a share of its caller's width."""
    kind: str
    """`rocksdb`, `kernel` or `other`; in a differential graph `more`, `less` or `same`."""
    strength: float
    """Of the colour, from 0 to 1."""
    hint: str
    callees: list["Frame"]


def flame_graph(profile: Profile) -> Frame:
    return _Builder(profile, None).frame(())


def differential_graph(differential: Differential, widths: Profile) -> Frame:
    """`widths` is either of the two profiles. The colour is always the change from before to after."""
    return _Builder(widths, differential).frame(())


def _with_callees(weights: Mapping[Stack, int]) -> Counter[Stack]:
    totals: Counter[Stack] = Counter()
    for stack, weight in weights.items():
        for depth in range(len(stack) + 1):
            totals[stack[:depth]] += weight
    return totals


class _Builder:
    def __init__(self, profile: Profile, differential: Differential | None) -> None:
        self._totals = _with_callees(profile.weights)
        self._callees: dict[Stack, list[Stack]] = {}
        for stack, weight in sorted(self._totals.items()):
            if stack and weight >= _NARROWEST * self._totals[()]:
                self._callees.setdefault(stack[:-1], []).append(stack)
        self._differential = differential
        self._changes = {function.function: function for function in differential.changes()} if differential else {}
        self._largest = max((abs(function.change) for function in self._changes.values()), default=0)

    def frame(self, stack: Stack) -> Frame:
        symbol, weight = stack[-1] if stack else "all", self._totals[stack]
        kind = "kernel" if symbol.endswith(KERNEL_MARK) else "rocksdb" if "rocksdb::" in symbol else "other"
        hint, strength = f"{function_name(symbol)}: {weight / self._totals[()]:.1%} with its callees", 1.0
        if self._differential:
            kind = "same"
            # A thread may have the name of a function.
            if len(stack) > 1 and (cost := self._changes.get(symbol)):
                kind, strength = "more" if cost.change > 0 else "less", abs(cost.change) / self._largest
                hint += f". Its own cost went from {cost.before:,.1f} to {cost.after:,.1f} {self._differential.unit}"
        return Frame(
            name=symbol.removesuffix(KERNEL_MARK).replace("rocksdb::", ""),
            width=weight / self._totals[stack[:-1]],
            kind=kind,
            strength=strength,
            hint=hint,
            callees=[self.frame(callee) for callee in self._callees.get(stack, ())],
        )


def _shortened(frame: str) -> str:
    """The end of a C++ name is the function, and the middle is mostly template arguments."""
    name = function_name(frame)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 41]}…{name[-40:]}"


def _source(profile: Profile) -> str:
    return (
        f"{counted(profile.samples, 'sample')} of {'CPU cycles' if profile.unit == 'cycles' else 'the software clock'}"
    )


def hottest_table(profile: Profile) -> Table:
    total = profile.total
    rows = [
        Row([_shortened(name), f"{weight / total:.1%}"])
        for name, weight in profile.by_function().most_common(_MOST_FUNCTIONS)
    ]
    title = f"CPU profile of {profile.title} on {profile.build}, {profile.host}"
    note = f"Each function's own time, without its callees, from {_source(profile)} in an extra repeat."
    return Table(title, ["function", "share of CPU"], rows, note)


def changes_table(differential: Differential) -> Table:
    before, after = differential
    changes, unit = differential.changes(), differential.unit
    digits = 0 if differential.is_per_operation and all(abs(function.change) >= 10 for function in changes[:3]) else 1

    def row(name: str, old: float, new: float) -> Row:
        return Row([name, f"{old:,.{digits}f}", f"{new:,.{digits}f}", f"{new - old:+,.{digits}f}".replace("-", "−")])

    rows = [
        row(_shortened(function.function), function.before, function.after) for function in changes[:_MOST_FUNCTIONS]
    ]
    if differential.is_per_operation:
        rows.append(row("all functions", *(profile.total * differential.scale(profile) for profile in differential)))
    notes = [
        f"Each function's own cost in {unit}, from {before.build} to {after.build}.",
        "" if changes else "No function changed by more than the sampling noise.",
        "Each build was profiled once, so small changes may be the host's noise." if changes else "",
    ]
    title = f"Functions that changed most in {after.title}, {after.host}"
    return Table(title, ["function", "before", "after", f"change, {unit}"], rows).with_notes(*notes)


def changes_as_json(differential: Differential) -> dict[str, Any]:
    functions = [
        {"function": function_name(function.function), "before": function.before, "after": function.after}
        for function in differential.changes()
    ]
    return {"host": differential.after.host, "unit": differential.unit, "functions": functions}


def warnings(recorded: Recorded) -> list[Remark]:
    subjects: dict[str, list[str]] = {}
    for subject, warning in recorded.warnings:
        subjects.setdefault(warning.text, []).append(subject)
    return [Remark("warning", listed(names, 2, "; "), text) for text, names in subjects.items()][:_MOST_PROFILES]


def _shown(recorded: Recorded) -> tuple[list[Differential], list[Profile], str]:
    pairs, profiles = differentials(recorded.profiles), recorded.profiles
    note = f"Only {_MOST_PROFILES} of {len(profiles):,} profiles are shown. Each is stored as raw/profile-*/*.folded."
    return pairs[: _MOST_PROFILES // 2], profiles[:_MOST_PROFILES], note if len(profiles) > _MOST_PROFILES else ""


def tables(recorded: Recorded) -> list[Table]:
    pairs, profiles, note = _shown(recorded)
    compared = {profile.file for pair in differentials(recorded.profiles) for profile in pair}
    every = [*map(changes_table, pairs), *(hottest_table(alone) for alone in profiles if alone.file not in compared)]
    return [*every[:-1], every[-1].with_notes(note)] if every else []


def in_brief(recorded: Recorded) -> list[Remark]:
    """At most one: the function that changed most between the first two builds, or else the hottest function."""
    if pairs := differentials(recorded.profiles):
        return [Remark("profile", pairs[0].after.title, _largest_change(pairs[0]))]
    for profile in recorded.profiles:
        if hottest := profile.by_function().most_common(1):
            name, weight = hottest[0]
            text = f"The hottest function is {_shortened(name)}, with {weight / profile.total:.1%} of the CPU time."
            return [Remark("profile", profile.title, text)]
    return []


def _largest_change(pair: Differential) -> str:
    if not (changes := pair.changes()):
        return "No function changed by more than the sampling noise."
    most = changes[0]
    return f"{_shortened(most.function)} changed most, from {most.before:,.1f} to {most.after:,.1f} {pair.unit}."


def recorded_text(recorded: Recorded) -> str:
    return "\n\n".join(filter(None, [*map(show_table, tables(recorded)), show_remarks(warnings(recorded))]))


def recorded_html(recorded: Recorded) -> Markup:
    if not any(recorded):
        return Markup()
    pairs, profiles, note = _shown(recorded)
    html = render_html(
        "report/profile.html.j2",
        warnings=warnings(recorded),
        differentials=[
            (pair, changes_table(pair), *(differential_graph(pair, widths) for widths in pair)) for pair in pairs
        ],
        profiles=[(profile, hottest_table(profile), flame_graph(profile)) for profile in profiles],
        note=note,
    )
    return Markup(html)


def profiles_html(results: Results) -> Markup:
    return recorded_html(recorded_in(results))
