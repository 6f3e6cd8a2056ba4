"""Profiles as tables for the terminal, and as a part of a page."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from rockslab.analysis.profiles.difference import Differential, differentials
from rockslab.analysis.profiles.recorded import Recorded, recorded_in
from rockslab.analysis.profiles.stacks import Profile, function_name
from rockslab.phrases import counted, listed
from rockslab.report.flame_graph import differential_graph, flame_graph
from rockslab.report.table import Row, Table, show_table, wrapped
from rockslab.results.model import Results
from rockslab.templates import render_html

_MOST_FUNCTIONS = 10
_MOST_PROFILES = 12
"""A flame graph takes up to 300 kB of the page."""
_LONGEST_NAME = 80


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
    digits = 0 if differential.is_per_operation and all(abs(found.change) >= 10 for found in changes[:3]) else 1

    def row(name: str, old: float, new: float) -> Row:
        return Row([name, f"{old:,.{digits}f}", f"{new:,.{digits}f}", f"{new - old:+,.{digits}f}".replace("-", "−")])

    rows = [row(_shortened(found.function), found.before, found.after) for found in changes[:_MOST_FUNCTIONS]]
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
        {"function": function_name(found.function), "before": found.before, "after": found.after}
        for found in differential.changes()
    ]
    return {"host": differential.after.host, "unit": differential.unit, "functions": functions}


def _gathered(warnings: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    subjects: dict[str, list[str]] = {}
    for subject, text in warnings:
        subjects.setdefault(text, []).append(subject)
    return [(listed(names, 2, "; "), text) for text, names in subjects.items()][:_MOST_PROFILES]


def _shown(recorded: Recorded) -> tuple[list[Differential], list[Profile], str]:
    pairs, profiles = differentials(recorded.profiles), recorded.profiles
    note = f"Only {_MOST_PROFILES} of {len(profiles):,} profiles are shown. Each is stored as raw/profile-*/*.folded."
    return pairs[: _MOST_PROFILES // 2], profiles[:_MOST_PROFILES], note if len(profiles) > _MOST_PROFILES else ""


def recorded_text(recorded: Recorded) -> str:
    pairs, profiles, note = _shown(recorded)
    compared = {profile.file for pair in differentials(recorded.profiles) for profile in pair}
    tables = [*map(changes_table, pairs), *(hottest_table(found) for found in profiles if found.file not in compared)]
    warnings = [wrapped(f"Warning ({subject}): {text}") for subject, text in _gathered(recorded.warnings)]
    return "\n\n".join(filter(None, [*map(show_table, tables), "\n".join(warnings), note]))


def recorded_html(recorded: Recorded) -> Markup:
    if not any(recorded):
        return Markup()
    pairs, profiles, note = _shown(recorded)
    html = render_html(
        "report/profile.html.j2",
        warnings=_gathered(recorded.warnings),
        differentials=[
            (pair, changes_table(pair), *(differential_graph(pair, widths) for widths in pair)) for pair in pairs
        ],
        profiles=[(profile, hottest_table(profile), flame_graph(profile)) for profile in profiles],
        note=note,
    )
    return Markup(html)


def profiles_text(results: Results) -> str:
    return recorded_text(recorded_in(results))


def profiles_html(results: Results) -> Markup:
    return recorded_html(recorded_in(results))
