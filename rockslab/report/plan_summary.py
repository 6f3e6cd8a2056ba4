"""A host's plan as plain text."""

from rockslab.phrases import show_bytes, show_seconds
from rockslab.plan.model import Plan


def show_plan(plan: Plan, in_full: bool) -> str:
    steps = sum(len(series.steps) for series in (*plan.series, *plan.profiled))
    seconds = sum(series.guessed_seconds for series in (*plan.series, *plan.profiled))
    lines = [f"plan: {steps} steps, roughly {show_seconds(max(60, round(seconds, -1) // 60 * 60))}, builds aside"]
    places = {(role, place.path): place for series in plan.series for role, place in series.places.items()}
    for (role, path), place in places.items():
        most = max(series.places[role].space_bytes for series in plan.series if role in series.places)
        where = "a private tmpfs" if place.tmpfs_bytes else f"{path.rpartition('/')[0] or '/'} ({place.fstype})"
        lines.append(f"  {role}: up to {show_bytes(most)} on {where}")
    lines += [f"  {caution}" for caution in plan.cautions]
    found = dict.fromkeys(deviation for series in plan.series for deviation in series.deviations)
    if not in_full:
        urgent = [
            deviation
            for deviation in found
            if deviation.what.endswith("storage") or deviation.what.startswith("tuning.")
        ]
        return "\n".join(lines + [f"  {deviation}" for deviation in urgent])
    for series in plan.series:
        if series.repeat == 1:
            lines.append(f"{series.scenario} on {series.build}")
            lines += [f"  {command.step}: {command.shell_line}" for command in series.steps.values()]
    return "\n".join([*lines, "deviations", *(f"  {deviation}" for deviation in found)])
