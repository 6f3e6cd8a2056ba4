"""The shell's `$(( ))`, for whole numbers."""

import ast
import operator
import re
from collections.abc import Callable, Mapping

_LARGEST = 2**63


def _quotient(number: int, other: int) -> int:
    """The shell rounds toward zero."""
    return abs(number) // abs(other) * (1 if (number < 0) == (other < 0) else -1)


_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _quotient,
    ast.Mod: lambda number, other: number - other * _quotient(number, other),
    ast.Pow: lambda number, other: int(number ** range(64)[other]) if other >= 0 else _LARGEST,
    ast.LShift: lambda number, other: number << min(other, 64),
    ast.RShift: operator.rshift,
}


def calculate(text: str, variables: Mapping[str, str], depth: int = 0) -> int | None:
    """None for anything else: an unset variable, a fraction, an overflow."""

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(number)) if not isinstance(number, bool):
                found: int | None = number
            case ast.Name(name) if name[1:] in variables and depth < 3:
                found = calculate(variables[name[1:]], variables, depth + 1)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                found = -value(operand) if isinstance(sign, ast.USub) else value(operand)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                # The shell's minus binds tighter than its power, and Python's does not.
                found = (
                    None
                    if isinstance(sign, ast.Pow) and "-" in text
                    else _OPERATORS[type(sign)](value(left), value(right))
                )
            case _:
                found = None
        if found is None or abs(found) >= _LARGEST:
            raise ValueError(text)
        return found

    if not re.fullmatch(r"[\w\s+*/%()<>-]{1,200}", text, re.ASCII):
        return None
    # The prefix keeps a variable called `del` from being Python's keyword.
    source = re.sub(r"\b0(?=\d)", "0o", re.sub(r"\b(?=[A-Za-z_])", "_", " ".join(text.split())))
    try:
        return value(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, IndexError, ZeroDivisionError):
        return None
