"""What an import tells its user, with the lines of the paste that each note is about."""

from collections.abc import Iterable
from itertools import groupby

from rockslab.phrases import listed


class Notes:
    """A text that applies to several lines is said once."""

    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = {}

    def add(self, text: str, *lines: int) -> None:
        self._lines.setdefault(text, set()).update(lines)

    def on_lines(self) -> dict[str, set[int]]:
        return self._lines

    def texts(self) -> list[str]:
        return [f"{name_lines(lines).capitalize()}: {text}" if lines else text for text, lines in self._lines.items()]


def name_lines(lines: Iterable[int]) -> str:
    """`line 3`, or `lines 3 to 7, 9`."""
    numbers, parts = sorted(set(lines)), []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in pairs]
        parts += [f"{span[0]} to {span[-1]}"] if len(span) > 2 else span
    return f"line{'s' if len(numbers) > 1 else ''} {listed(parts, len(parts))}"
