"""The one kind of error that users see: a message with the fact, the cause and the way on."""

from collections.abc import Iterable
from difflib import get_close_matches


class LabError(ValueError):
    """Bad input or a refusal. It is shown without a traceback."""


class Unsupported(LabError):
    """A release cannot run something. That is skipped, and is an error only if nothing else is left to run."""


def nearest(name: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    return next(iter(get_close_matches(name[:200].lower(), sorted(known), n=1, cutoff=cutoff)), None)


def unknown(kind: str, name: str, known: Iterable[str]) -> LabError:
    """The error for a misspelt name, with the nearest valid one."""
    names = sorted(known)
    message = f"There is no {kind} {name!r}."
    if guess := nearest(name, names):
        message += f" Did you mean {guess!r}?"
    if 1 < len(names) <= 12:
        message += f" The choices are {', '.join(names)}."
    return LabError(message)


def refuse_for(reasons: list[str]) -> None:
    """Give all reasons at once, if there are any."""
    if reasons:
        raise LabError("\n".join([*reasons, "Nothing was changed."]))
