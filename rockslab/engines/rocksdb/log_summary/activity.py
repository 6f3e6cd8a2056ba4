"""What went on over time, in a fixed number of intervals that widen as the LOG goes on."""

from collections import defaultdict
from collections.abc import Hashable

_INTERVALS = 600
_NARROWEST_SECONDS = 1 / 16


class LoggedActivity:
    def __init__(self) -> None:
        self.start: float | None = None
        self.width = _NARROWEST_SECONDS
        self._amounts: dict[str, list[float]] = defaultdict(lambda: [0.0] * _INTERVALS)
        self._peaks: dict[str, list[float | None]] = defaultdict(lambda: [None] * _INTERVALS)

    def add_span(self, lane: str, start: float, end: float, per_second: float = 1) -> None:
        if end <= start:
            return
        self._place(end)  # It may widen the intervals.
        first, last = self._place(start), self._place(end)
        amounts = self._amounts[lane]
        for index in range(int(first), int(last) + 1):
            amounts[index] += (min(last, index + 1) - max(first, index)) * self.width * per_second

    def add_level(self, lane: str, time: float, level: float) -> None:
        index = int(self._place(time))
        peaks = self._peaks[lane]
        peaks[index] = max(level, peaks[index] or 0)

    def means(self, lane: str, end: float) -> list[float | None]:
        """For each interval up to `end`: the mean number of spans in progress, or their mean rate."""
        count = int(self._place(end)) + 1
        return [amount / self.width for amount in self._amounts[lane][:count]]

    def peaks(self, lane: str, end: float) -> list[float | None]:
        """An interval without a reading has the level of the interval before it."""
        count = int(self._place(end)) + 1
        levels: list[float | None] = []
        for peak in self._peaks[lane][:count]:
            levels.append(levels[-1] if peak is None and levels else peak)
        return levels

    def _place(self, time: float) -> float:
        if self.start is None:
            self.start = time
        while time - self.start >= self.width * _INTERVALS:
            self._widen()
        return max(0.0, time - self.start) / self.width

    def _widen(self) -> None:
        self.width *= 2
        half = _INTERVALS // 2
        for amounts in self._amounts.values():
            amounts[:] = [first + second for first, second in zip(amounts[::2], amounts[1::2], strict=True)]
            amounts += [0.0] * half
        for peaks in self._peaks.values():
            pairs = zip(peaks[::2], peaks[1::2], strict=True)
            peaks[:] = [max((peak for peak in pair if peak is not None), default=None) for pair in pairs]
            peaks += [None] * half


class Coverage:
    """The time in which at least one of several things was in progress."""

    def __init__(self) -> None:
        self._in_progress: set[Hashable] = set()
        self._since = 0.0
        self._ended_seconds = 0.0

    def begin(self, thing: Hashable, time: float) -> None:
        if not self._in_progress:
            self._since = time
        self._in_progress.add(thing)

    def end(self, thing: Hashable, time: float) -> None:
        if self._in_progress == {thing}:
            self._ended_seconds += max(0.0, time - self._since)
        self._in_progress.discard(thing)

    def seconds_by(self, time: float) -> float:
        return self._ended_seconds + (max(0.0, time - self._since) if self._in_progress else 0)
