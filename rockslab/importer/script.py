"""Finding the db_bench commands in a text that may also hold prose, prompts and output."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rockslab.errors import LabError
from rockslab.importer.words import EACH, ShellLine, UnclosedError, unknown_value

_MOST_COMMANDS = 1000
_LONGEST_STATEMENT = 100_000
_MOST_STATEMENTS = 20_000
_PROGRAM = re.compile(r"(?:.*/)?db_bench(?:[-_.][\w.-]*)?")
_CALL = re.compile(r"""(?<![^\s"'`;=(])[^\s"'`;=(]{0,200}?db_bench[\w.-]{0,50}["']?\s+["']?(?:--?[A-Za-z]|\$)""")
_STATEMENT = re.compile(
    r"(?:(?:export|local|readonly|declare|let|then|else|do)\s+(?:-\w+ )?)?[A-Za-z_]\w*\+?=|"
    r"for \w+ in .*(?:;\s*do\b|[\d})]$)|if (?:[\[(!]|test |.*; *then)|case \S+ in$|(?:eval|\[\[?)\s|"
    r"(?:fi|esac|done)\s*(?:$|[;>|])|"
    r".{0,200}\$\{?\w+\}?\"?(?:\s+[-$\"]|$)"
)
_PROMPT = re.compile(r"(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[^$#%]{0,100}[$#%]|(?:ba)?sh-[\d.]+[$#]|[$%❯➜]|\++)\s+")  # noqa: RUF001
_FLAG = re.compile(r"--?[A-Za-z]\w*(?:[= ]|$)")
_HEREDOC = re.compile(r"""cat\b(?=.*(?<![<>])>\s*(\S+))(?=.*<<-?\s*['"]?(\w+))""")
_TYPOGRAPHY = str.maketrans("“”„‘’", '"""\'\'', "\0\1\2\x1a")  # noqa: RUF001
_NOT_RUNNING = ("echo", "printf", "make", "grep", "ldd", "ls", "cp", "file", "pkill", "killall")


class Call(NamedTuple):
    line: int
    """Counted from 1."""
    prefix: list[str]
    """What stands before the program, and the program."""
    arguments: list[str]
    loops: list[str]
    """The variables of the loops that it is in."""


def _tidy(line: str, root_prompts: bool) -> str:
    line = re.sub(r"(?<!\S)-?[–—]+(?=[A-Za-z])", "--", line.strip().translate(_TYPOGRAPHY))
    line = line.strip("`") if line.startswith("`") else line
    line = line[prompt.end() :] if (prompt := _PROMPT.match(line)) else line
    return line.removeprefix("# ") if root_prompts and _is_shell(line[2:]) else line


def _is_shell(line: str) -> bool:
    return bool(_STATEMENT.match(line) or ("db_bench" in line and _CALL.search(re.sub(r"\\$", "$", line))))


class Script:
    """`files` are those that the text writes with `cat`, such as flag files."""

    def __init__(self, lines: Sequence[str], variables: dict[str, str]) -> None:
        self.files: dict[str, str] = {}
        self.calls: list[Call] = []
        self._given, self._variables = variables, dict(variables)
        self._loops, self._conditions = list[str](), 0
        # `# ./db_bench` is root's prompt, unless it stands beside a command that is in force.
        live = any("db_bench" in line and _is_shell(line.strip()) for line in lines if not line.startswith("#"))
        for count, (number, text) in enumerate(self._statements([_tidy(line, not live) for line in lines])):
            try:
                if count > _MOST_STATEMENTS:
                    raise LabError(f"There are over {_MOST_STATEMENTS:,} lines of shell, the limit.")
                self._read(number, text)
            except LabError as error:
                raise LabError(f"Line {number}: {error} Mend it, or take it out.") from None

    def _statements(self, lines: list[str]) -> Iterator[tuple[int, str]]:
        at = 0
        while at < len(lines):
            start, text = at + 1, lines[at]
            at += 1
            if text.startswith("cat") and (heredoc := _HEREDOC.match(text)) and heredoc[2] in lines[at:]:
                end = lines.index(heredoc[2], at)
                self.files[heredoc[1].rpartition("/")[2]], at = "\n".join(lines[at:end]), end + 1
            elif text.endswith(("\\", "db_bench")) or _is_shell(text):
                while at < len(lines) and (joined := _joined(text, lines[at])) is not None:
                    text, at = joined, at + 1
                    if len(text) > _LONGEST_STATEMENT:
                        raise LabError(f"Line {start} goes on for over {_LONGEST_STATEMENT:,} characters, the limit.")
                if _is_shell(text):
                    yield start, text.removesuffix("\\")

    def _read(self, number: int, text: str, depth: int = 0) -> None:
        # In prose, a command stands between backticks, or after an apostrophe that closes nothing.
        call = _CALL.search(text)
        if call and text[: call.start()].endswith("`") and not _STATEMENT.match(text):
            text = text[call.start() :].partition("`")[0]
        elif call and _is_open(text) and not re.match(r"\w+=", text):
            text = text[call.start() :]
        elif not call and _is_open(text) and not re.match(r"\w+=", text):
            return
        tested = False
        for words, assigned in ShellLine(text, self._variables, depth).commands():
            first = next((word for word in words if word not in ("then", "else", "do", "{")), "")
            self._conditions = max(0, self._conditions + (first in ("if", "case")) - (first in ("fi", "esac")))
            for name in assigned if self._conditions or tested else ():
                self._variables[name] = unknown_value(f"${name}, which is set under a condition")
            self._variables |= self._given
            tested = first in ("[", "[[", "test")
            if first == "for" and "in" in words:
                self._begin_loop(words[words.index("in") - 1], words[words.index("in") + 1 :])
            elif first == "done":
                self._loops = self._loops[:-1]
            elif first not in _NOT_RUNNING:
                self._find_call(number, [*assigned, *words], depth)

    def _begin_loop(self, name: str, values: list[str]) -> None:
        plain = all(re.fullmatch(r"[\w.]+", value) for value in values)
        self._variables[name] = self._given.get(name) or (EACH.join(values) if plain else unknown_value(f"${name}"))
        self._loops = [*self._loops, name]

    def _find_call(self, number: int, words: list[str], depth: int) -> None:
        if "eval" in words[:2]:
            return self._read(number, " ".join(words[words.index("eval") + 1 :]), depth + 1)
        for at, word in enumerate(words):
            named = _PROGRAM.fullmatch(word) or re.fullmatch(r"(?i)\0\$\{?(db_?)?bench\w*\}?\0", word)
            if named and words[at + 1 :] and words[at + 1].startswith(("-", "\0")):
                if len(self.calls) == _MOST_COMMANDS:
                    raise LabError(f"There are over {_MOST_COMMANDS:,} commands, the limit.")
                return self.calls.append(Call(number, words[: at + 1], words[at + 1 :], self._loops))
            if at and " " in word and _CALL.search(word):  # As in `bash -c "…"`.
                return self._read(number, word, depth + 1)
        return None


def _is_open(text: str) -> bool:
    try:
        list(ShellLine(text, {}).commands())
    except UnclosedError:
        return True
    return False


def _joined(text: str, following: str) -> str | None:
    """The statement with its next line, if it goes on there."""
    if text.endswith("\\"):
        gap = " " if following.startswith("-") or not following else ""
        return f"{text[:-1]}{gap}{following}" if following and not following.startswith("#") else text
    if _FLAG.match(following):
        return f"{text} {following}"
    opened = re.match(r"(?:\w+ )?\w+\+?=[\"'(]", text) and text.count("\n") < 300 and _is_open(text)
    return f"{text}\n{following}" if opened else None
