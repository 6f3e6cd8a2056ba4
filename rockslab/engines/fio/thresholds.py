"""The variable `thresholds`: the least rate and the longest latency with which a volume passes."""

import re
from collections.abc import Mapping, Sequence

from rockslab.engines.abilities import Target
from rockslab.engines.fio.metrics import ALIASES
from rockslab.errors import LabError, unknown

_TIMES = {"": 1.0, "ns": 1e-3, "us": 1.0, "µs": 1.0, "μs": 1.0, "usec": 1.0, "ms": 1e3, "msec": 1e3, "s": 1e6}
_COUNTS = {letter + rest: size for letter, size in (("", 1.0), ("k", 1e3), ("m", 1e6)) for rest in ("", "/s", "iops")}
_RATES = {"": 1.0} | {
    unit + rest: size / 1e6
    for unit, size in {"kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}.items()
    for rest in ("", "/s")
}
# The end of a threshold's name: the figure that it bounds, its units, and examples.
_FIGURES = {
    "iops": ("ops_per_sec", _COUNTS, "150000 or 150k"),
    "mb_per_sec": ("mb_per_sec", _RATES, "800, 800MB/s or 1.5GiB/s"),
    **{name: (name, _TIMES, "500, 500us or 2ms") for name in ("p50_us", "p99_us", "p999_us")},
}
_NUMBER = r"([1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d{0,15}\.?\d{1,15}(?:e[+-]?\d{1,2})?)"

Limits = dict[str, dict[str, float]]


def read_thresholds(given: object, targets: Sequence[Target], steps: Sequence[str]) -> list[Limits]:
    """Each target's limits. Those under its name win over the host's, and an empty one lifts the host's."""
    by_target: list[Limits] = [{step: {} for step in steps} for _ in targets]
    try:
        # The host's come first.
        for volume, name, value in sorted(_entries(given), key=lambda entry: bool(entry[0])):
            step, figure = _step_and_figure(name, steps)
            metric = _FIGURES[figure][0]
            for index in _targets_meant(volume, targets):
                if limit := _limit(name, figure, value):
                    by_target[index][step][metric] = limit
                else:
                    by_target[index][step].pop(metric, None)
    except LabError as error:
        raise LabError(f"thresholds: {error}") from None
    return by_target


def _step_and_figure(name: str, steps: Sequence[str]) -> tuple[str, str]:
    known = {f"{step}_{figure}".lower(): (step, figure) for step in steps for figure in _FIGURES}
    for spelling in (name.strip().lower().replace("-", "_"), name):
        if spelling in known:
            return known[spelling]
    raise unknown("threshold", name, known)


def _targets_meant(volume: str, targets: Sequence[Target]) -> list[int]:
    """Their positions. Without a volume, a threshold is for all."""
    if meant := [index for index, target in enumerate(targets) if not volume or volume in _names(target)]:
        return meant
    raise unknown("volume or raw drive on this host called", volume, [target.name for target in targets])


def _names(target: Target) -> set[str]:
    return {target.name, *(target.drive[key] for key in ("named", "device", "serial") if target.drive)}


def _entries(given: object) -> list[tuple[str, str, object]]:
    """Volume, name and value, from a mapping or from `randread_iops=150k,wal.fsync_p99_us=8ms`."""
    if isinstance(given, str):
        pairs = [
            re.split("[=:]", part, maxsplit=1) for part in re.split(r"[,;\s]+(?=[^\s,;=:]+\s*[=:])", given.strip())
        ]
        if all(len(pair) == 2 for pair in pairs):
            given = {name.strip(): value for name, value in pairs}
    if given in (None, "", []):
        return []
    if not isinstance(given, Mapping):
        raise LabError(f"Expected `name: value` pairs, such as `randread_iops: 150k`, not {given!r:.80}.")
    entries: list[tuple[str, str, object]] = []
    for key, value in given.items():
        if isinstance(value, Mapping):
            entries += [(str(key), str(name), inner) for name, inner in value.items()]
        else:
            volume, _, name = str(key).rpartition(".")
            entries.append((volume, name, value))
    return entries


def _limit(name: str, figure: str, value: object) -> float | None:
    text = re.sub(r"[\s_]", "", str(value)).lower()
    if text in ("", "none", "null"):
        return None
    _, units, examples = _FIGURES[figure]
    match = re.fullmatch(_NUMBER + r"(\D*)", text)
    if not match or match[2] not in units or not (number := float(match[1].replace(",", ""))):
        raise LabError(f"`{name}` is {value!r:.80}. Give a number above 0, such as {examples}.")
    return round(number * units[match[2]], 9)


def is_met(figure: str, limit: float, value: float | None) -> bool:
    if value is None:
        return False
    return value <= limit if ALIASES[figure].direction.better == "lower" else value >= limit


def in_words(figure: str, limit: float) -> str:
    metric = ALIASES[figure]
    return f"{'≤' if metric.direction.better == 'lower' else '≥'} {limit:,.10g} {metric.caption}"


def misses(limits: dict[str, float], metrics: dict[str, float]) -> list[str]:
    return [
        f"It gave {f'{metrics[metric]:,.1f}' if metric in metrics else 'no'} {ALIASES[metric].caption}, "
        f"and `thresholds` asks for {in_words(metric, limit)}."
        for metric, limit in limits.items()
        if not is_met(metric, limit, metrics.get(metric))
    ]
