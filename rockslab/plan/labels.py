"""Labelling each step of a sweep with the axes that affect it, and dropping the works that no axis tells apart."""

from collections.abc import Collection

from rockslab.engines import engine_named
from rockslab.engines.engine import Work


def labelled(every: list[Work], variables: Collection[str]) -> list[Work]:
    """`variables` are the swept ones."""
    works: dict[str, Work] = {}
    for engine in dict.fromkeys(work.engine for work in every):
        of_engine = [work for work in every if work.engine == engine]
        declared = every[0].settings.declared() | engine_named(engine).variables.declared()
        applied = [name for name in variables if name in declared]
        axes_by_step = _swept_axes(of_engine, applied)
        for work in of_engine:
            labels = {
                name: {axis: value for axis, value in work.point.items() if axis in axes_by_step[name]}
                for name in work.steps
            }
            # A sweep of `threads` leaves a load as it is, and one of RocksDB's flags leaves LevelDB.
            identity = repr([engine, work.steps, [work.point[name] for name in applied]])
            works.setdefault(identity, work.but(step_points=labels))
    places = {repr([work.engine, work.point]): place for place, work in enumerate(every)}
    return sorted(works.values(), key=lambda work: places[repr([work.engine, work.point])])


def _swept_axes(works: list[Work], variables: list[str]) -> dict[str, set[str]]:
    """By step: the variants and variables, and each axis that changes the step's flags or the data that it meets."""
    first, engine = max(works, key=lambda work: len(work.steps)), engine_named(works[0].engine)
    always = {*variables, *(first.scenario.variants if first.engine == first.scenario.engine else ())}
    axes = {axis for work in works for axis in work.point}
    by_step = {}
    of_the_data: set[str] = set()
    for name, step in first.steps.items():
        use = engine.data_use(step.flags)
        by_step[name] = always | {axis for axis in axes if _changes_step(axis, name, works)}
        if use != "replaces":
            by_step[name] |= of_the_data
        if use != "reads":
            of_the_data = by_step[name]
    return by_step


def _changes_step(axis: str, step: str, works: list[Work]) -> bool:
    """Whether two works that differ only along this axis give the step different flags, or only one has the step."""
    flags_by_rest: dict[str, str] = {}
    for work in works:
        rest = repr([pair for pair in work.point.items() if pair[0] != axis])
        flags = repr(work.steps[step].flags if step in work.steps else None)
        if flags_by_rest.setdefault(rest, flags) != flags:
            return True
    return False
