"""A shell word's value: quotes removed, variables and arithmetic filled in. tree-sitter does the parsing."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from rockslab.errors import LabError

MARK = "\ue000"
"""A private-use character. The text between two marks is hexadecimal, so no shell syntax applies to it."""
_MARKED = f"{MARK}([0-9a-f]*){MARK}"
_LONGEST_VALUE = 100_000
_MOST_PARSED = 10_000_000
_MOST_NUMBERS = 1000
_LARGEST = 2**63
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*|\d|[@*])(\[[@*]\])?(?:\}?|(:?)[-=].*\})", re.DOTALL)


def unknown_value(text: str) -> str:
    """A part of a word that the paste does not define. It is an error only if a flag needs it."""
    return MARK + as_written(text)[:200].encode().hex() + MARK


def unknowns(word: str) -> list[str]:
    return [_decoded(match) for match in re.finditer(_MARKED, word)]


def as_written(word: str) -> str:
    return re.sub(_MARKED, _decoded, word)


def _decoded(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1]).decode()


class Parser:
    def __init__(self) -> None:
        self._parser, self._parsed = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language())), 0

    def tree(self, text: str) -> Node | None:
        """None if the text is not whole, correct shell."""
        self._parsed += len(text)
        if self._parsed > _MOST_PARSED:
            raise LabError(f"Reading it takes over {_MOST_PARSED:,} characters of shell, the limit. Keep less of it.")
        # The grammar does not know that `time` may stand before a loop or a subshell.
        untimed = re.sub(r"^time +(?=[({]|for |while )", "", text)
        root = self._parser.parse(untimed.encode() + b"\n").root_node
        return None if root.has_error else root


def source(node: Node) -> str:
    return (node.text or b"").decode()


def bounded(value: str) -> str:
    if len(value) > _LONGEST_VALUE:
        raise LabError(f"A value grows past {_LONGEST_VALUE:,} characters, the limit.")
    return value


class _Part(NamedTuple):
    text: str
    splits: bool = False
    """It is the value of an expansion outside quotes, so its spaces separate words."""


class Expander(NamedTuple):
    variables: Mapping[str, str]
    """An array is its items with spaces between them."""
    on_substitution: Callable[[Node], None]
    """It gets each `$( )`, which may hold a call."""

    def words(self, nodes: Iterable[Node]) -> list[str]:
        words: list[str] = []
        end, is_open = -1, False
        for node in nodes:
            is_open &= node.start_byte == end
            end = node.end_byte
            for text, splits in self._parts(node):
                for at, piece in enumerate(re.split(r"\s+", text) if splits else [text]):
                    is_open &= at == 0
                    if piece or not splits:
                        words.append(bounded((words.pop() if is_open else "") + piece))
                        is_open = True
        return words

    def value(self, node: Node) -> str:
        if node.type == "array":
            return " ".join(self.words(item for item in node.named_children if item.type != "comment"))
        return bounded("".join(part.text for part in self._parts(node)))

    def quoted(self, node: Node, start: int = 0, end: int = 0) -> str:
        """The text as it is read between double quotes, without its first `start` and last `end` bytes."""
        text, at, value = node.text or b"", start, ""
        for child in _outermost(node):
            # Spaces before a `$` may be part of its node.
            first = child.end_byte - node.start_byte - len((child.text or b"").lstrip())
            if first >= at:
                value = bounded(value + _unescaped(text[at:first]) + self._expansion(child))
                at = child.end_byte - node.start_byte
        return value + _unescaped(text[at : len(text) - end])

    def number(self, expression: str, written: str) -> str:
        number = calculate(expression.replace('"', ""), self.variables)
        return unknown_value(written) if number is None else str(number)

    def _parts(self, node: Node) -> Iterator[_Part]:
        text = source(node)
        if node.type in ("concatenation", "command_name"):
            for child in node.children:
                yield from self._parts(child)
        elif node.type == "string":
            yield _Part(self.quoted(node, 1, 1), splits=re.fullmatch(r'"\$(@|\{(@|\w+\[@\])\})"', text) is not None)
        elif node.type == "raw_string":
            yield _Part(text[1:-1])
        elif node.type in _EXPANSIONS:
            yield _Part(self._expansion(node), splits=True)
        elif node.type == "brace_expression":
            yield _Part(_sequence(text[1:-1].split(".."), text), splits=True)
        elif node.type in ("ansi_c_string", "translated_string", "process_substitution"):
            yield _Part(unknown_value(text))
        else:
            yield _Part(re.sub(r"\\(.)", r"\1", text))

    def _expansion(self, node: Node) -> str:
        written = source(node).strip()
        if node.type == "arithmetic_expansion" or written.startswith("$(("):
            return self.number(self.quoted(node).strip().lstrip("$").strip("[]"), written)
        if node.type == "command_substitution":
            return self._output(node, written)
        if not (match := _VARIABLE.fullmatch(written)):
            return unknown_value(written)
        value = self.variables.get(match[1])
        if match[3] is not None and (value is None or (match[3] and not value)):
            start = len(source(node)) - len(written) + match.end(3) + 1
            return self.quoted(node, start, 1).strip("\"'")
        return unknown_value(written) if value is None else value

    def _output(self, node: Node, written: str) -> str:
        """Only `expr` and `seq` are known without running them."""
        if re.match(r"(\$\(|`) *(expr|seq) ", written) and [child.type for child in node.named_children] == ["command"]:
            name, *arguments = self.words(node.named_children[0].named_children)
            return self.number(" ".join(arguments), written) if name == "expr" else _sequence(arguments, written)
        self.on_substitution(node)
        return unknown_value(written)


def _outermost(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        if child.type in _EXPANSIONS:
            yield child
        else:
            yield from _outermost(child)


def _unescaped(text: bytes) -> str:
    return re.sub(r'\\(["\\$`])', r"\1", text.decode())


def _sequence(arguments: list[str], written: str) -> str:
    """The arguments of `seq`: last, or first and last, or first, step and last."""
    if not 1 <= len(arguments) <= 3 or not all(re.fullmatch(r"0|[1-9]\d{0,17}", text) for text in arguments):
        return unknown_value(written)
    first, step, last = 1, 1, int(arguments[-1])
    if len(arguments) > 1:
        first = int(arguments[0])
    if len(arguments) > 2:
        step = int(arguments[1])
    numbers = range(first, last + 1, step) if step else range(0)
    return " ".join(map(str, numbers)) if 0 < len(numbers) <= _MOST_NUMBERS else unknown_value(written)


def _quotient(number: int, other: int) -> int:
    """The shell rounds toward zero."""
    return abs(number) // abs(other) * (1 if (number < 0) == (other < 0) else -1)


def _power(number: int, exponent: int) -> int:
    if not 0 <= exponent < 64:
        raise ValueError("The power is a fraction, or too large to compute.")
    return int(number**exponent)


_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _quotient,
    ast.Mod: lambda number, other: number - other * _quotient(number, other),
    ast.Pow: _power,
    ast.LShift: lambda number, other: number << min(other, 64),
    ast.RShift: operator.rshift,
}


def calculate(text: str, variables: Mapping[str, str], depth: int = 0) -> int | None:
    """The shell's `$(( ))`, for whole numbers. None for anything else: an unset variable, a fraction, an overflow."""

    def value(node: ast.expr) -> int:
        number: int | None = None
        match node:
            case ast.Constant(int(constant)) if not isinstance(constant, bool):
                number = constant
            case ast.Name(name) if name[1:] in variables and depth < 3:
                number = calculate(variables[name[1:]], variables, depth + 1)
            case ast.UnaryOp(ast.USub(), operand):
                number = -value(operand)
            case ast.UnaryOp(ast.UAdd(), operand):
                number = value(operand)
            case ast.BinOp(op=ast.Pow()) if "-" in text:
                pass  # The shell's minus binds tighter than its power, and Python's does not.
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                number = _OPERATORS[type(sign)](value(left), value(right))
        if number is None or abs(number) >= _LARGEST:
            raise ValueError(text)
        return number

    if not re.fullmatch(r"[\w\s+*/%()<>-]{1,200}", text, re.ASCII):
        return None
    # The prefix keeps a variable called `del` from being Python's keyword.
    prefixed = re.sub(r"\b(?=[A-Za-z_])", "_", " ".join(text.split()))
    with_octals = re.sub(r"\b0(?=\d)", "0o", prefixed)
    try:
        return value(ast.parse(with_octals, mode="eval").body)
    except (SyntaxError, ValueError, ZeroDivisionError):
        return None
