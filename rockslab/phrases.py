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


def show_micros(micros: float) -> str:
    """Three significant digits, in the unit that suits the time."""
    for unit, size in (("s", 10**6), ("ms", 1000)):
        if micros >= 0.9995 * size:
            return f"{micros / size:#.3g} {unit}" if micros < 99.95 * size else f"{micros / size:,.0f} {unit}"
    return f"{micros:#.3g} µs" if 0 < micros < 99.95 else f"{micros:.0f} µs"


def is_factor(ratio: float) -> bool:
    """A change this large reads better as a factor than as a percentage."""
    return ratio >= 2


def show_factor(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×" if ratio >= 10 else f"{ratio:.2f}×"


def _show_percent(ratio: float) -> str:
    return f"{ratio - 1:+,.{0 if is_factor(ratio) else 1}%}".replace("-", "−")


def show_change(ratio: float) -> str:
    return show_factor(ratio) if is_factor(ratio) else _show_percent(ratio)


def show_change_interval(interval: tuple[float, float], ratio: float) -> str:
    """In the unit of the change that it belongs to."""
    if interval[1] > 1000 * interval[0]:
        return "very wide"
    return " to ".join(map(show_factor if is_factor(ratio) else _show_percent, interval))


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
