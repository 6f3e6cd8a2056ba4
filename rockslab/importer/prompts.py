"""A pasted line without its prompt, its code fence and its typographic quotes and dashes."""

import re

from rockslab.importer.words import MARK

_PROMPT = re.compile(
    r"(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%]{0,100}[$#%]|(?:ba)?sh-[\d.]+[$#]|[$%❯➜]|\++)\s+|"  # noqa: RUF001
    r"(?:PS )?[A-Za-z]:\\[^>]{0,200}>\s*"
)
_TYPOGRAPHY = str.maketrans("“”„‘’", '"""\'\'', f"\0\x1a{MARK}")  # noqa: RUF001


def has_prompt(line: str) -> bool:
    return _PROMPT.match(line.strip()) is not None


def tidy(line: str) -> str:
    line = re.sub(r"(?<!\S)-?[–—]+(?=[A-Za-z])", "--", line.strip().translate(_TYPOGRAPHY))
    line = re.sub(r"^```\w*$|```| \^$", lambda match: " \\" if "^" in match[0] else "", line)
    return line[prompt.end() :] if (prompt := _PROMPT.match(line)) else line
