"""What an import tells its user, with the lines of the paste that each note is about."""

from collections.abc import Iterable
from itertools import groupby

from rockslab.findings import Code, Finding
from rockslab.phrases import listed


class Notes:
    """A note that applies to several lines is said once."""

    def __init__(self) -> None:
        self._lines: dict[Finding, set[int]] = {}

    def add(self, note: Finding, *lines: int) -> None:
        self._lines.setdefault(note, set()).update(lines)

    def values_of(self, name: str, *codes: Code) -> set[str]:
        return {str(note.values[name]) for note in self._with(codes)}

    def lines_of(self, *codes: Code) -> set[int]:
        return {line for note in self._with(codes) for line in self._lines[note]}

    def texts(self) -> list[str]:
        texts = []
        for note, lines in self._lines.items():
            texts.append(f"{_name_lines(lines).capitalize()}: {note}" if lines else note.text)
        return texts

    def _with(self, codes: Iterable[Code]) -> list[Finding]:
        wanted = {code.code for code in codes}
        return [note for note in self._lines if note.code in wanted]


def _name_lines(lines: Iterable[int]) -> str:
    """`line 3`, or `lines 3 to 7, 9`."""
    numbers, parts = sorted(set(lines)), []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in pairs]
        parts += [f"{span[0]} to {span[-1]}"] if len(span) > 2 else span
    return f"line{'s' if len(numbers) > 1 else ''} {listed(parts, len(parts))}"
