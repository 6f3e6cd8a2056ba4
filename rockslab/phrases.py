"""Values as people like to read them."""

import math
from collections.abc import Iterable, Mapping, Sequence


def show_bytes(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if abs(size) < 1024:
            return f"{size:.0f} B" if unit == "B" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:.1f} TiB"


def show_number(value: float) -> str:
    """At least four significant digits."""
    decimals = min(9, max(0, 3 - math.floor(math.log10(abs(value))))) if value else 0
    return f"{value:,.{decimals}f}"


def show_pairs(pairs: Mapping[str, object]) -> str:
    return " ".join(f"{name}={value}" for name, value in pairs.items())


def show_seconds(duration: float) -> str:
    minutes, rest = divmod(round(duration), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min".removesuffix(" 0 min")
    return f"{minutes} min {rest} s".removesuffix(" 0 s") if minutes else f"{rest} s"


def listed(names: Iterable[str], most: int = 4, joint: str = ", ") -> str:
    distinct = list(dict.fromkeys(names))
    if len(distinct) <= most:
        return joint.join(distinct)
    return f"{joint.join(distinct[: most - 1])} and {len(distinct) - most + 1} more"


def joined(names: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def at_most(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most:,} more"] if len(lines) > most else [])]


def clipped(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
