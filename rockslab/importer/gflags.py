"""A command's words as flags, read as gflags reads them."""

import re
from collections import deque
from collections.abc import Callable, Iterable

from rockslab.engines.db_bench.program import flag_types
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.importer import ImportNote
from rockslab.importer.words import unknowns

_MOST_FILES = 20
_FLAG = re.compile(r"--?([A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)
_TRUTHS = ("true", "false", "yes", "no")


def read_arguments(words: Iterable[str], flag_file: Callable[[str], str], notes: list[Finding]) -> dict[str, str]:
    """Of repeated flags the last wins. A word that may hide flags is kept under the name ``.

    Where a sentence goes on after the command, the command ends at its first plain word.
    """
    flags: dict[str, str] = {}
    pending, files = deque(words), 0
    types = flag_types() | {"flagfile": "string", "undefok": "string"}
    while pending:
        word = _without_punctuation(pending.popleft())
        if match := _FLAG.fullmatch(word):
            name, value = _name_and_value(match, pending, types)
            if name == "flagfile" and not unknowns(value):
                files += 1
                if files > _MOST_FILES:
                    raise LabError(f"Its flag files go round in a circle, or are over {_MOST_FILES}, the limit.")
                pending.extendleft(reversed(_flags_in_files(value, flag_file)))
            else:
                flags[name] = _in_decimal(value) if "int" in types.get(name, "") else value
        elif unknowns(word):
            flags[""] = flags.get("", "") + word
        elif word.isalpha() and word.lower() not in _TRUTHS:
            break
        elif word:
            notes.append(ImportNote.WORD_IGNORED(word=word))
    return flags


def _name_and_value(flag: re.Match[str], pending: deque[str], types: dict[str, str]) -> tuple[str, str]:
    """A flag without `=` may take the next of the pending words."""
    name = flag[1].replace("-", "_")
    if flag[2] is not None:
        return name, flag[2]
    if name not in types:
        if types.get(name.removeprefix("no")) == "bool":
            return name.removeprefix("no"), "0"
        if not pending or _FLAG.match(pending[0]):
            return name, "1"
    elif types[name] == "bool":
        return name, "1"
    elif not pending:
        raise LabError(f"--{name} has no value. Was the command cut off?")
    return name, _without_punctuation(pending.popleft())


def _flags_in_files(paths: str, flag_file: Callable[[str], str]) -> list[str]:
    lines = [line.strip() for path in paths.split(",") for line in flag_file(path).splitlines()]
    return [line for line in lines if line.startswith("-")]


def _in_decimal(number: str) -> str:
    return str(int(number, 16)) if re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", number) else number


def _without_punctuation(word: str) -> str:
    return re.sub(r"(?<=[\w\]])[.,:!?]$", "", word)
