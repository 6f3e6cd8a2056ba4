"""Flags as people give them: a mapping, `--a=1 --b 2 --c`, or `a=1,b=2`. Values stay text."""

import re
import shlex
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from rockslab.errors import LabError


def _text(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        raise LabError(f"The flag {name} needs one value, not `name: value` pairs.")
    if isinstance(value, list | tuple):
        text = ",".join(_text(name, item) for item in value)
        # [1, 100] must not turn into a number with a thousands separator.
        return text.replace(",", ", ") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "" if value is None else str(value).strip()


def _pairs(words: list[str]) -> list[tuple[str, object]]:
    pairs: list[tuple[str, object]] = []
    awaits_value, previous = False, ""
    for word in words:
        continues_a_list = previous.endswith(",") and re.fullmatch(r"-?\d[^=]*", word)
        previous = word
        if pairs and continues_a_list:
            name, start = pairs.pop()
            pairs.append((name, f"{start}, {word.rstrip(',')}"))
        elif awaits_value and not re.match(r"--?[A-Za-z]|\w+=", word):
            name, _ = pairs.pop()
            pairs.append((name, word))
            awaits_value = False
        else:
            for part in re.split(r",(?=-*\w+=)", word.rstrip(",")):
                name, equals, value = part.partition("=")
                pairs.append((name, value if equals else "1"))
                awaits_value = not equals
    return pairs


def read_flags(given: object) -> dict[str, str]:
    """Of repeated flags the last wins, as in gflags."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        try:
            pairs = _pairs([word for text in texts for word in shlex.split(str(text).replace("\\\n", " "))])
        except ValueError as error:
            raise LabError(f"The flags {given!r} cannot be read: {error}.") from None
    flags = {}
    for name, value in pairs:
        bare = str(name).strip().lstrip("-").replace("-", "_")
        if not re.fullmatch(r"[A-Za-z][\w.]{0,99}", bare):
            raise LabError(f"{name!r} is not the name of a flag. Write flags as name=value.")
        flags[bare] = _text(bare, value)
    return flags


Flags = Annotated[dict[str, str], BeforeValidator(read_flags)]
