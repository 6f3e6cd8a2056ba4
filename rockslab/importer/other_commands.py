"""The commands of a paste that the importer does not follow, such as `cp`, `sed` or one that drops the caches.

Any of them may have changed the result. So each is named in a note, and none is joined to the command before it.
"""

import re
from collections.abc import Container, Iterator, Sequence

from rockslab.engines.db_bench.program import flag_types
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.importer.programs import CALL
from rockslab.importer.prompts import has_prompt, tidy

_MOST_QUOTED = 30
_USUAL = re.compile(
    r"apt(-get)?|awk|bash|blkdiscard|blockdev|cat|cd|chmod|chown|cmake|cp|cpupower|curl|dd|df|dnf|docker|du|echo|fio|"
    r"find|free|fstrim|git|grep|iostat|kill(all)?|ln|ls|make|mdadm|mkdir|mkfs\S*|mount|mv|numactl|nvme|perf|pkill|"
    r"printf|python\d?|reboot|rm|rsync|scp|sed|sh|sleep|source|ssh|swapoff|sync|sysctl|systemctl|tar|taskset|tee|"
    r"touch|ulimit|umount|vmtouch|wget|yum|(\.\.?|~|\S*/s?bin)/\S+|\S+\.(sh|py)"
)
"""These are commands whatever their arguments are."""
_BEFORE_THE_NAME = re.compile(r"(?:(?:do|then|else|time|sudo|nohup|[A-Za-z_]\w*=[^\s\"'(]*)\s+|[({]\s*)*")
_SHELLS_OWN = re.compile(
    r"(?:for|while|until|if|elif|case|function|done|fi|esac|wait|export|local|readonly|declare|let|unset|eval|shift)\b|"
    r"cat\b.*<<|[\w-]+ *\(\)|\w+\+?=|[^\w./~$]|$"
)
"""Syntax, variables and flag files, all of which the importer follows."""
_ONE_COMMAND = re.compile(r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^;&])+""")
_DEFINED_FUNCTION = re.compile(r"^\s*(?:function +([\w-]+)|([\w-]+) *\(\))")


def is_other_command(line: str) -> bool:
    """Whether a line begins with a command that is no call of db_bench."""
    first, *_ = _commands_in(tidy(line)) or [""]
    return not CALL.search(first) and _looks_like_a_command(first, has_prompt(line))


def note_other_commands(lines: Sequence[str], lines_with_calls: Container[int], notes: Notes) -> None:
    functions = {match[1] or match[2] for line in lines if (match := _DEFINED_FUNCTION.match(tidy(line)))}
    found: dict[str, list[int]] = {}
    for number, line in _whole_lines(lines):
        text = tidy(line)
        quoted = [tidy(span) for span in text.split("`")[1::2]] if not re.match(r"\w+=", text) else []
        calls_by_variable = number in lines_with_calls and not CALL.search(text)
        for command in _commands_in(";".join(quoted) or text):
            is_followed = command.split()[0] in functions or (command.startswith("$") and calls_by_variable)
            if not (is_followed or CALL.search(command)) and _looks_like_a_command(command, has_prompt(line)):
                found.setdefault(command, []).append(number)
    for place, (command, numbers) in enumerate(found.items()):
        is_quoted = place < _MOST_QUOTED
        notes.add(ImportNote.COMMAND_LEFT_OUT(command=command) if is_quoted else ImportNote.MORE_LEFT_OUT(), *numbers)


def _whole_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Lines that end in a backslash are joined, and have the number of the first. Comments are left out."""
    has_live_call = any(CALL.search(line) for line in lines if not line.startswith("#"))
    start, parts = 1, list[str]()
    for number, line in enumerate([*lines, ""], start=1):
        if parts and is_other_command(line) and CALL.search(" ".join(parts)):
            yield start, " ".join(parts)
            parts = []
        start = start if parts else number
        # Where every call stands behind `#`, that is root's prompt.
        parts.append(line.strip().removesuffix("\\").removeprefix("" if has_live_call else "# "))
        if not line.rstrip().endswith("\\"):
            yield start, " ".join(parts)
            parts = []


def _commands_in(line: str) -> list[str]:
    """A pipeline counts as one."""
    code = re.sub(r"(?:^|\s)#.*", "", line)
    commands = []
    for part in _ONE_COMMAND.findall(code):
        before = _BEFORE_THE_NAME.match(part := part.strip())
        commands.append(part[before.end() :] if before else part)
    return list(filter(None, commands))


def _looks_like_a_command(text: str, is_after_a_prompt: bool) -> bool:
    if _SHELLS_OWN.match(text) or text in ("do", "then", "else"):
        return False
    name, *arguments = text.split()
    if is_after_a_prompt:
        return True
    is_sentence = len(arguments) > 2 and re.search(r"[a-z][.?!:]$", text)
    if is_sentence or (arguments and (arguments[0] in ("=", ":") or _is_db_bench_flag(arguments[0]))):
        return False
    if _USUAL.fullmatch(name):
        return True
    is_name = re.fullmatch(r"[a-z][\w.+-]*|\$\{?[A-Za-z_]\w*\}?", name)
    return bool(is_name and arguments and re.match(r"--?[A-Za-z]|[.~]{0,2}/\w", arguments[0]))


def _is_db_bench_flag(word: str) -> bool:
    """A line that goes on with one is the rest of a wrapped command. The flag may be cut off at the line's end."""
    name = word.lstrip("-").partition("=")[0]
    if not word.startswith("-") or name in flag_types():
        return word.startswith("-")
    return (word.startswith("--") or len(name) > 4) and any(flag.startswith(name) for flag in flag_types())
