"""One line of shell as commands and their words: quotes removed, variables and arithmetic filled in."""

import re
from collections.abc import Iterator

from rockslab.errors import LabError
from rockslab.importer.arithmetic import calculate

_UNKNOWN, _SPACE = "\0", "\1"
EACH = "\2"
"""Between the values of a loop's variable."""
_LONGEST_VALUE = 100_000
_DEEPEST = 20

_BETWEEN = re.compile(r"\s+|#.*")
_REDIRECTION = re.compile(r"\d*(?:>>|>&|<&|>\||<<-?|[<>])\s*|&>>?\s*")
_ENDING = re.compile(r"[;&|()]+")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=")
_PLAIN = re.compile(r"""[^\s;&|()<>'"\\$`]+""")
_QUOTED = re.compile(r'[^"\\$`]+')
_NAME = re.compile(r"\$([A-Za-z_]\w*|[\d@*$?!#])")
_BRACED = re.compile(r"([A-Za-z_]\w*|\d)(\[[@*]\])?(?:(:?)[-=](.*))?", re.DOTALL)
_DECLARING = ("export", "local", "readonly", "declare", "let", "then", "else", "do", "{")


class UnclosedError(LabError):
    """A quote or a bracket has no end."""


def unknown_value(text: str) -> str:
    """It stands in a value for what could not be resolved, and matters only if a flag uses it."""
    return _UNKNOWN + re.sub(r"\s", _SPACE, text.replace(_UNKNOWN, "")) + _UNKNOWN


def unknowns(word: str) -> list[str]:
    return [text.replace(_SPACE, " ") for text in word.split(_UNKNOWN)[1::2]]


class ShellLine:
    def __init__(self, text: str, variables: dict[str, str], depth: int = 0) -> None:
        if depth > _DEEPEST:
            raise LabError(f"It nests deeper than {_DEEPEST} levels, the limit.")
        self._text, self._at, self._variables, self._depth = text, 0, variables, depth

    def commands(self) -> Iterator[tuple[list[str], dict[str, str]]]:
        """Each command's words, and the variables that it set."""
        words: list[str] = []
        assigned: dict[str, str] = {}
        while self._at < len(self._text):
            if self._take(_BETWEEN):
                continue
            if self._take(_REDIRECTION):
                self._word()
            elif self._take(_ENDING):
                yield words, assigned
                words, assigned = [], {}
            elif set(words) <= set(_DECLARING) and (match := self._take(ASSIGNMENT)):
                before = self._variables.get(match[1], "") + (" " if self._text.startswith("(", self._at) else "")
                value = (before if match[2] else "") + self._value()
                if "let" in words:
                    value = self._number(value, value)
                assigned[match[1]] = self._variables[match[1]] = _bounded(value)
            else:
                words += self._word()
        yield words, assigned

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _value(self) -> str:
        if not self._text.startswith("(", self._at):
            return " ".join(self._word(split=False))
        items = ShellLine(": " + self._enclosed("(", ")"), self._variables, self._depth + 1)
        return " ".join(next(items.commands())[0][1:])

    def _word(self, split: bool = True) -> list[str]:
        """Several, where a variable outside quotes holds spaces."""
        fields, quoted = [""], False
        while (sign := self._text[self._at : self._at + 1]) and not (sign.isspace() or sign in ";&|()<>"):
            quoted |= sign in "'\""
            if sign == "'":
                fields[-1] += self._enclosed("'", "'")
            elif self._text.startswith('"${', self._at) and re.match(r'"\$\{\w+\[@\]\}"', self._text[self._at :]):
                fields[-1:] = (fields[-1] + self._double_quoted()).split() or [""]
            elif sign == '"':
                fields[-1] += self._double_quoted()
            elif sign == "\\":
                fields[-1] += self._text[self._at + 1 : self._at + 2]
                self._at += 2
            elif sign in "$`":
                first, *more = re.split(r"\s+", self._expansion()) if split else [self._expansion()]
                fields[-1:] = [fields[-1] + first, *more]
            elif match := self._take(_PLAIN):
                fields[-1] += match[0]
            _bounded(fields[-1])
        return [field for field in fields if field] or ([""] if quoted else [])

    def _double_quoted(self) -> str:
        text = ""
        self._at += 1
        while (sign := self._text[self._at : self._at + 1]) != '"':
            if not sign:
                raise UnclosedError('A " is never closed.')
            if sign == "\\":
                escaped = self._text[self._at + 1 : self._at + 2]
                text += escaped if escaped in '"\\$`' else sign + escaped
                self._at += 2
            elif match := self._take(_QUOTED):
                text += match[0]
            else:
                text = _bounded(text + self._expansion())
        self._at += 1
        return text

    def _enclosed(self, opening: str, closing: str) -> str:
        start, depth = self._at + 1, 1
        for sign in re.compile(f"[{re.escape(opening + closing)}]").finditer(self._text, start):
            depth += -1 if sign[0] == closing else 1
            if not depth:
                self._at = sign.end()
                return self._text[start : sign.start()]
        raise UnclosedError(f"A {opening} is never closed.")

    def _filled(self, text: str) -> str:
        return ShellLine('"' + text.replace('"', "") + '"', self._variables, self._depth + 1)._double_quoted()

    def _number(self, expression: str, written: str) -> str:
        number = calculate(self._filled(expression), self._variables)
        return unknown_value(written) if number is None else str(number)

    def _expansion(self) -> str:
        if match := self._take(_NAME):
            return self._variables.get(match[1], unknown_value(match[0]))
        start = self._at
        self._at += self._text[start] == "$"
        opening = self._text[self._at : self._at + 1]
        if opening not in ("(", "[", "{", "`"):
            return "$"
        inside = self._enclosed(opening, {"(": ")", "[": "]", "{": "}", "`": "`"}[opening])
        written = self._text[start : self._at]
        if opening == "{" and (match := _BRACED.fullmatch(inside)):
            value = self._variables.get(match[1])
            if match[4] is not None and (value is None or (match[3] and not value)):
                return self._filled(match[4])
            return unknown_value(written) if value is None else value
        if opening == "[" or (opening == "(" and inside.startswith("(")):
            return self._number(inside, written)
        if inside.split()[:1] == ["expr"]:
            return self._number(re.sub(r"[\\']", "", inside.strip().removeprefix("expr")), written)
        return unknown_value(written)


def _bounded(value: str) -> str:
    if len(value) > _LONGEST_VALUE:
        raise LabError(f"A value grows past {_LONGEST_VALUE:,} characters, the limit.")
    return value
