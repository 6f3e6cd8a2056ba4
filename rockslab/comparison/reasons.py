"""Why the best side differs from the others."""

from collections.abc import Callable

from rockslab.comparison.groups import usual_limiter
from rockslab.comparison.overall import Scoreboard


def reason(board: Scoreboard, name: Callable[[str], str]) -> str:
    limiters = {side: usual_limiter(part.sides[side] for part in board.parts) for side in board.ranked[:2]}
    return " ".join(f"{name(side)} is limited by {limiter}." for side, limiter in limiters.items() if limiter)
