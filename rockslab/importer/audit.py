"""The importer's rule: each flag and each result of a paste is in the scenario, or a note names its line.

This check reads the paste with patterns of its own, and the finished scenario. It shares nothing with the code that
finds the commands, so it catches a shape of paste that that code gets wrong.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rockslab.engines.db_bench.program import flag_types
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.request.model import Scenario

_FLAG = re.compile(r"""(?<![\w/.\[-])(?:--?|[–—])([A-Za-z]\w*(?:-\w+)*)(?:(=| +(?=[\d"']))([^\s;|&`]*))?""")
_LITERAL = re.compile(r"""(["']?)(-?[\w.,/\[\]-]*?[\w\]])\1[.,:!?)"']*""")
_RATE = re.compile(r"(?<![\w.,])(\d[\d,.]{0,24} ?[kKM]?)(?: \([^()]{1,30}\))? +ops/s(?:ec)?\b")
_TIME = re.compile(r"(?<![\w.,])(\d[\d.]{0,24}) +micros/op")
_LONE_WORD = re.compile(r"(?!(?:done|fi|esac|do|then|else|wait|sync)$)[a-z\d_,.][\w.,/=]*")
_STORAGE_OR_FILE = ("db", "wal_dir", "flagfile")
"""These become the scenario's storage, or further flags."""
_EXPLAIN_A_FLAG = (
    ImportNote.UNKNOWN_FLAG_LEFT_OUT,
    ImportNote.UNDEFOK_LEFT_OUT,
    ImportNote.PLACE_LEFT_OUT,
    ImportNote.SEED_LEFT_OUT,
    ImportNote.DURATION_LEFT_OUT,
)
_EXPLAIN_A_RESULT = (
    ImportNote.RESULT_WITHOUT_COMMAND,
    ImportNote.RESULT_OF_SEVERAL_TURNS,
    ImportNote.RESULT_OF_SEVERAL_COMMANDS,
    ImportNote.RESULT_OF_WARM_UP,
    ImportNote.RESULT_TOO_MANY,
    ImportNote.RESULT_GIVEN_TO_LAST,
    ImportNote.RESULTS_ARE_REPEATS,
)


def audit(lines: Sequence[str], scenario: Scenario, notes: Notes) -> None:
    _note_lost_flags(lines, scenario, notes)
    if lost := _lost_results(lines, scenario, explained=notes.lines_of(*_EXPLAIN_A_RESULT)):
        notes.add(ImportNote.RESULT_LOST(), *lost)
    wrapped = notes.lines_of(ImportNote.WRAPPED_IN_A_WORD)
    for number in _possible_wraps(lines):
        if number not in wrapped:
            notes.add(ImportNote.POSSIBLE_WRAP(word=lines[number - 1].strip()), number)


def _held_flags(scenario: Scenario) -> Counter[tuple[str, str]]:
    """How many steps have each flag with each value. The value `` stands for any."""
    held = Counter[tuple[str, str]]()
    for step in scenario.steps_of(scenario.engine).values():
        for name, value in step.flags.items():
            held.update({(name, text.strip()) for text in ("", value, *value.split(","))})
    return held


def _pasted_flags(lines: Sequence[str]) -> dict[tuple[str, str], set[int]]:
    """A flag that no release has counts only in a line of flags, because other programs have flags too."""
    flags: dict[tuple[str, str], set[int]] = {}
    for number, line in enumerate(lines, start=1):
        for name, _, value in _FLAG.findall(line):
            name = name.replace("-", "_")
            if name not in flag_types() and name.removeprefix("no") in flag_types():
                name, value = name[2:], "0"
            if (name in flag_types() or re.match(r"--\w+=", line)) and name not in _STORAGE_OR_FILE:
                literal = _LITERAL.fullmatch(value)
                text = literal[2] if literal and not re.match("0[xX]", literal[2]) else ""
                flags.setdefault((name, text), set()).add(number)
    return flags


def _note_lost_flags(lines: Sequence[str], scenario: Scenario, notes: Notes) -> None:
    held = _held_flags(scenario)
    left_out = notes.values_of("flag", *_EXPLAIN_A_FLAG)
    joined_words = notes.values_of("word", ImportNote.WRAPPED_IN_A_WORD)
    for (name, value), numbers in _pasted_flags(lines).items():
        flag = f"{name}={value}" if value else name
        is_part_of_a_word = any(word.lstrip("-").startswith(flag) for word in joined_words)
        if name in left_out or is_part_of_a_word:
            continue
        if not held[name, value]:
            notes.add(ImportNote.FLAG_LOST(flag=flag), *numbers)
        elif held[name, value] < len(numbers):
            notes.add(ImportNote.FLAG_IN_FEWER_STEPS(flag=flag), *numbers)


def _lost_results(lines: Sequence[str], scenario: Scenario, explained: set[int]) -> list[int]:
    """The numbers of their lines."""
    figures = [(name, value) for step in scenario.steps.values() for name, value in step.published.items()]
    held = Counter(value for name, value in figures if name.endswith(("ops_per_sec", "micros_per_op")))
    names = [name for name, _ in figures]
    lost = []
    for number, line in enumerate(lines, start=1):
        if "op" not in line or not (match := _RATE.search(line) or _TIME.search(line)):
            continue
        value = _number(match[1])
        if held[value] > 0:
            held[value] -= 1
            continue
        following = "".join(lines[number : number + 1])
        if match.re is _TIME and re.match(r"(\d+ +)?ops/sec", following):
            continue  # The rate was wrapped, and is checked on the next line.
        if number not in explained and not _is_held_otherwise(line, names):
            lost.append(number)
    return lost


def _is_held_otherwise(line: str, figure_names: list[str]) -> bool:
    """A summary of runs repeats their results, and a compaction's figure is its seconds."""
    if "runs]" in line and figure_names:
        return True
    return line.startswith("compact") and any(name.endswith("seconds") for name in figure_names)


def _number(text: str) -> float:
    return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else -1


def _possible_wraps(lines: Sequence[str]) -> Iterator[int]:
    for number, line in enumerate(lines[1:], start=2):
        last = lines[number - 2].split()[-1:] if _LONE_WORD.fullmatch(line.strip()) else []
        if last and re.fullmatch(r"--?\w+=[^\\]+", last[0]):
            yield number
