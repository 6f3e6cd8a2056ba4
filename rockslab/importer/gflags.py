"""A command's words as flags, read as gflags reads them."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from rockslab.engines.db_bench.program import flag_types
from rockslab.errors import LabError
from rockslab.importer.unknown import unknowns

_MOST_FILES = 20
_FLAG = re.compile(r"--?([A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)
_TRUTHS = ("true", "false", "yes", "no")


def read_arguments(words: Iterable[str], flag_file: Callable[[str], str], notes: list[str]) -> dict[str, str]:
    """Of repeated flags the last wins. A word that may hide flags is kept under the name ``.

    Where a sentence goes on after the command, the command ends at its first plain word.
    """
    flags: dict[str, str] = {}
    pending, files, types = deque(words), 0, flag_types() | {"flagfile": "string", "undefok": "string"}
    while pending:
        word = _without_punctuation(pending.popleft())
        if not (match := _FLAG.fullmatch(word)):
            if unknowns(word):
                flags[""] = flags.get("", "") + word
            elif word.isalpha() and word.lower() not in _TRUTHS:
                break
            elif word:
                notes.append(
                    f"db_bench ignores the word {word!r:.60}. After a flag that is on or off, it sets nothing."
                )
            continue
        name, value = match[1].replace("-", "_"), match[2]
        if name not in types and types.get(name.removeprefix("no")) == "bool" and value is None:
            name, value = name[2:], "0"
        elif value is None:
            followed = pending and (name in types or not _FLAG.match(pending[0]))
            if types.get(name, "bool") != "bool" and not pending:
                raise LabError(f"--{name} has no value. Was the command cut off?")
            value = _without_punctuation(pending.popleft()) if types.get(name) != "bool" and followed else "1"
        if name == "flagfile" and not unknowns(value):
            if (files := files + 1) > _MOST_FILES:
                raise LabError(f"Its flag files go round in a circle, or are over {_MOST_FILES}, the limit.")
            lines = [line.strip() for path in value.split(",") for line in flag_file(path).splitlines()]
            pending.extendleft(reversed([line for line in lines if line.startswith("-")]))
        else:
            is_hex = "int" in types.get(name, "") and re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", value)
            flags[name] = str(int(value, 16)) if is_hex else value
    return flags


def _without_punctuation(word: str) -> str:
    return re.sub(r"(?<=[\w\]])[.,:!?]$", "", word)
