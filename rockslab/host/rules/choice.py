"""Giving a later repeat the threads and the duration that the rules chose.

A plan lists each candidate only for the first repeat. It lists a later repeat once, as a repeat of any one candidate,
its model. What sets the later repeat apart from its model, such as its seeds, is carried over to the chosen candidate.
"""

from typing import Any, List


def carried_over(model: Any, later: Any, chosen: Any) -> Any:
    """`chosen`, with the changes that lead from `model` to `later`. All three are JSON values."""
    if model == later:
        return chosen
    if all(isinstance(value, dict) for value in (model, later, chosen)):
        carried = dict(chosen)
        for key in chosen.keys() & model.keys() & later.keys():
            carried[key] = carried_over(model[key], later[key], chosen[key])
        return carried
    if all(isinstance(value, list) for value in (model, later, chosen)) and len(model) == len(later):
        return [_replacement(item, model, later) for item in chosen]
    return later


def _replacement(item: Any, model: List[Any], later: List[Any]) -> Any:
    """What stands in `later` where `model` has the item. The item itself if that has not changed."""
    for before, after in zip(model, later):
        if before == item and before != after:
            return after
    return item
