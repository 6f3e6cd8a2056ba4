"""What an import tells its user, with the lines of the paste that each note is about."""

from collections.abc import Iterable
from itertools import groupby

from rockslab.phrases import listed


class Notes:
    """A text that applies to several lines is said once.

    The sets hold what the notes have accounted for, so that the audit does not report it again.
    """

    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = {}
        self.left_out_flags: set[str] = set()
        self.joined_words: set[str] = set()
        self.wrapped_lines: set[int] = set()
        self.result_lines: set[int] = set()

    def add(self, text: str, *lines: int) -> None:
        self._lines.setdefault(text, set()).update(lines)

    def add_on_results(self, text: str, *lines: int) -> None:
        """A note that says what became of the results on these lines."""
        self.add(text, *lines)
        self.result_lines.update(lines)

    def texts(self) -> list[str]:
        return [f"{_name_lines(lines).capitalize()}: {text}" if lines else text for text, lines in self._lines.items()]


def _name_lines(lines: Iterable[int]) -> str:
    """`line 3`, or `lines 3 to 7, 9`."""
    numbers, parts = sorted(set(lines)), []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in pairs]
        parts += [f"{span[0]} to {span[-1]}"] if len(span) > 2 else span
    return f"line{'s' if len(numbers) > 1 else ''} {listed(parts, len(parts))}"
