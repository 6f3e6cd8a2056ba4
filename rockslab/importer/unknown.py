"""A part of a word that the paste does not define. It is an error only if a flag needs it."""

import re

MARK = "\ue000"
"""A private-use character. The text between two marks is hexadecimal, so no shell syntax applies to it."""
PATTERN = f"{MARK}([0-9a-f]*){MARK}"


def unknown_value(text: str) -> str:
    return MARK + as_written(text)[:200].encode().hex() + MARK


def unknowns(word: str) -> list[str]:
    return [_decoded(match) for match in re.finditer(PATTERN, word)]


def as_written(word: str) -> str:
    return re.sub(PATTERN, _decoded, word)


def _decoded(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1]).decode()
