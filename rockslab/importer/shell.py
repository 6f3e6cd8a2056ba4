"""Following a paste's shell statements, without running any, to find its calls and their arguments.

Variables, `for` loops and functions are followed. Whatever depends on a condition or on a program's output is unknown.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from tree_sitter import Node

from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.importer import ImportNote
from rockslab.importer.notes import Notes
from rockslab.importer.paste import Paste, Statement
from rockslab.importer.programs import CALL, is_db_bench, is_script
from rockslab.importer.words import Expander, Parser, bounded, source, unknown_value, unknowns

MOST_COMMANDS = 1000
_MOST_STATEMENTS = 100_000
_DEEPEST = 40
_NOT_RUNNING = ("echo", "printf", "make", "grep", "ldd", "ls", "cp", "file", "pkill", "killall", "tee")


class Call(NamedTuple):
    line: int
    """Where it is written, counted from 1."""
    ran_at: int
    """The line after which its output stands. It differs from `line` in a function or a loop."""
    prefix: list[str]
    """What stands before the program, and the program."""
    arguments: list[str]
    environment: dict[str, str]
    loop: int
    """Calls with the same number are in the same outermost loop. It is 0 outside loops."""
    site: tuple[int, ...]
    """It is the same for each turn of a loop."""


class Shell:
    """`files` are those that the text writes with `cat`, such as flag files."""

    def __init__(self, lines: Sequence[str], given: dict[str, str], notes: Notes) -> None:
        self.calls: list[Call] = []
        self.files: dict[str, str] = {}
        self._given, self._variables, self._exported = given, dict(given), set(given)
        self._functions: dict[str, Statement] = {}
        self._parser, self._notes = Parser(), notes
        self._lines, self._ran_at, self._path = list[int](), 0, list[int]()
        self._statements = self._loops = self._loop = 0
        self._locals, self._doubts = dict[str, str | None](), list[Finding]()
        for statement in Paste(lines, self._parser, notes).statements(self._functions):
            self._follow(statement)
        if not self.calls:
            for function in list(self._functions.values()):
                self._follow(function)

    def _follow(self, statement: Statement) -> None:
        self._lines, self._ran_at = statement.lines, statement.lines[-1]
        try:
            self._run(statement.tree)
        except (LabError, RecursionError) as error:
            cause = error if isinstance(error, LabError) else "It nests deeper than the limit."
            raise LabError(f"Line {statement.lines[0]}: {cause} Correct it, or take it out.") from None

    @property
    def _expander(self) -> Expander:
        return Expander(self._variables, self._subshell)

    def _run(self, node: Node) -> None:
        self._statements += 1
        if self._statements > _MOST_STATEMENTS:
            raise LabError(f"There are over {_MOST_STATEMENTS:,} statements to follow, the limit.")
        if len(self._path) > _DEEPEST:
            raise LabError(f"It nests deeper than {_DEEPEST} levels, the limit.")
        self._path.append(node.start_byte)
        _HANDLERS.get(node.type, Shell._children)(self, node)
        self._path.pop()

    def _children(self, node: Node) -> None:
        for child in node.named_children:
            is_in_background = child.next_sibling is not None and child.next_sibling.type == "&"
            with self._in_doubt(ImportNote.IN_THE_BACKGROUND()) if is_in_background else nullcontext():
                self._run(child)

    def _set(self, name: str, value: str) -> None:
        self._variables[name] = self._given.get(name, bounded(value))

    @contextmanager
    def _restoring(self, changed_by: str = "") -> Iterator[None]:
        """Afterwards the variables are as before. With `changed_by`, those that changed are unknown."""
        before = dict(self._variables)
        yield
        changed = [name for name, value in self._variables.items() if changed_by and before.get(name) != value]
        self._variables.clear()
        self._variables |= before | {name: unknown_value(f"${name}, which {changed_by}") for name in changed}

    @contextmanager
    def _in_doubt(self, note: Finding) -> Iterator[None]:
        self._doubts.append(note)
        yield
        self._doubts.pop()

    def _subshell(self, node: Node) -> None:
        with self._restoring():
            self._children(node)

    def _assigned(self, node: Node) -> tuple[str, str]:
        name, operator, *values = node.children
        value = "".join(map(self._expander.value, values))
        if name.type == "subscript":
            return source(name).partition("[")[0], unknown_value(source(node))
        if operator.type == "+=":
            gap = " " if values and values[0].type == "array" else ""
            value = self._variables.get(source(name), "") + gap + value
        return source(name), value

    def _assignment(self, node: Node) -> None:
        self._set(*self._assigned(node))

    def _declaration(self, node: Node) -> None:
        for child in node.named_children:
            name = source(child).partition("=")[0]
            if node.children[0].type == "local":
                self._locals.setdefault(name, self._variables.get(name))
            elif re.match(r"export|\w+ -x", source(node)):
                self._exported.add(name)
            self._run(child)

    def _unset(self, node: Node) -> None:
        for name in map(source, node.named_children):
            self._set(name, "")

    def _condition(self, node: Node) -> None:
        """The body of `if` ends where its `elif` or `else` begins, and each of those is a branch of its own."""
        branches = [child for child in node.named_children if child.type in ("elif_clause", "else_clause", "case_item")]
        body = [child for child in node.named_children if child not in branches]
        for branch in (body, *(branch.named_children for branch in branches)):
            self._maybe(branch)

    def _maybe(self, nodes: list[Node]) -> None:
        note = ImportNote.UNDER_A_CONDITION()
        with self._restoring("is set under a condition"), self._in_doubt(note):
            for node in nodes:
                self._run(node)

    def _list(self, node: Node) -> None:
        first, *others = node.named_children
        self._run(first)
        if node.children[1].type == "||" or re.match(r"\[|test |\(\(", source(first)):
            return self._maybe(others)
        for other in others:
            self._run(other)
        return None

    def _for(self, node: Node) -> None:
        values, name = self._expander.words(node.children_by_field_name("value")), source(node.named_children[0])
        if not values or any(map(unknowns, values)):
            self._set(name, unknown_value(f"${name}, the variable of a loop over unknown values"))
            return self._open_loop(node)
        self._loops += 1
        outer, self._loop = self._loop, self._loop or self._loops
        for value in [self._given[name]] if name in self._given else values:
            self._set(name, value)
            self._run(node.named_children[-1])
        self._loop = outer
        return None

    def _open_loop(self, node: Node) -> None:
        """A loop whose turns cannot be counted is followed once, and what it changes is unknown."""
        for name in _changed_names(source(node)):
            self._set(name, unknown_value(f"${name}, which changes in a loop"))
        note = ImportNote.LOOP_NOT_COUNTED()
        with self._restoring("changes in a loop"), self._in_doubt(note):
            self._run(node.named_children[-1])

    def _compound(self, node: Node) -> None:
        if not source(node).startswith("(("):
            return self._children(node)
        for name in _changed_names(source(node)):
            self._set(name, unknown_value(f"${name}, which is set by {source(node)}"))
        return None

    def _definition(self, node: Node) -> None:
        name, body = node.named_children[:2]
        self._functions[source(name)] = Statement(body, self._lines)

    def _redirected(self, node: Node) -> None:
        """The parser takes arguments that follow a redirection for further targets of it."""
        body, *redirects = node.named_children
        heredocs = [child for redirect in redirects for child in redirect.children if child.type == "heredoc_body"]
        later = [word for redirect in redirects for word in redirect.children_by_field_name("destination")[1:]]
        if body.type == "command" and not heredocs:
            return self._command(body, later)
        self._run(body)
        for heredoc in heredocs:
            head = source(node).partition("\n")[0]
            text = source(heredoc) if re.search(r"""<<-? *["']""", head) else self._expander.quoted(heredoc)
            if target := re.search(r"(?<![<>])>>? *([^\s<]+)", head):
                self.files[target[1].rpartition("/")[2]] = text
            if CALL.search(text):
                self._evaluate(text, heredoc)
        return None

    def _command(self, node: Node, later: Sequence[Node] = ()) -> None:
        """A variable that is set before a command is not yet set in that command's own words."""
        nodes = [*node.children_by_field_name("name"), *node.children_by_field_name("argument"), *later]
        words = self._expander.words(nodes)
        assigned = dict(self._assigned(child) for child in node.children if child.type == "variable_assignment")
        name, *arguments = words or [""]
        if name in self._functions:
            self._call_function(self._functions[name], arguments, assigned)
        elif "eval" in words[:2]:
            self._evaluate(" ".join(words[words.index("eval") + 1 :]), node)
        elif name == "let":
            for variable, _, expression in (argument.partition("=") for argument in arguments):
                plain = variable.strip("+-*/")
                self._set(plain, self._expander.number(expression if plain == variable else "", source(node)))
        elif name == "shift" and not arguments:
            self._set_positional(self._variables.get("@", "").split()[1:])
        elif name == "read":
            for variable in arguments:
                self._set(variable, unknown_value(f"${variable}, which is read from input"))
        elif name not in _NOT_RUNNING:
            self._find_calls(node, words, assigned)

    def _set_positional(self, arguments: list[str]) -> None:
        numbered = {str(place): value for place, value in enumerate([*arguments, *[""] * 9][:9], start=1)}
        self._variables |= numbered | dict.fromkeys("@*", " ".join(arguments))

    def _call_function(self, function: Statement, arguments: list[str], assigned: dict[str, str]) -> None:
        outer = self._lines, self._locals, self._exported
        self._locals = {name: self._variables.get(name) for name in (*"123456789@*", *assigned)}
        self._lines, self._exported = function.lines, self._exported | assigned.keys()
        self._variables |= assigned | self._given
        self._set_positional(arguments)
        self._run(function.tree)
        for name, value in self._locals.items():
            self._variables.pop(name, None)
            if value is not None:
                self._variables[name] = value
        self._lines, self._locals, self._exported = outer

    def _line_of(self, node: Node) -> int:
        return self._lines[min(node.start_point[0], len(self._lines) - 1)]

    def _evaluate(self, text: str, within: Node) -> None:
        if tree := self._parser.tree(text):
            outer, self._lines = self._lines, [self._line_of(within)]
            self._run(tree)
            self._lines = outer

    def _find_calls(self, node: Node, words: list[str], assigned: dict[str, str]) -> None:
        """Anything may stand before a program, such as `sudo` or prose. A sentence may hold two calls."""
        starts = [at for at, word in enumerate(words[:-1]) if _is_call(word, words[at + 1])]
        if not starts:
            for word in filter(CALL.search, words[1:] or words):  # As in `bash -c "…"`.
                self._evaluate(word, node)
        exported = {name: value for name, value in self._variables.items() if name in self._exported}
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            if len(self.calls) == MOST_COMMANDS:
                raise LabError(f"There are over {MOST_COMMANDS:,} commands, the limit.")
            before = dict(word.split("=", 1) for word in words[:start] if re.match(r"[A-Za-z_]\w*=", word))
            line, environment = self._line_of(node), exported | assigned | before | self._given
            prefix, site = [*assigned, *words[: start + 1]], (*self._path, start)
            self.calls.append(Call(line, self._ran_at, prefix, words[start + 1 : end], environment, self._loop, site))
            for doubt in self._doubts:
                self._notes.add(doubt, line)


def _is_call(word: str, following: str) -> bool:
    return is_script(word) or (is_db_bench(word) and bool(following.startswith("-") or unknowns(following)))


def _changed_names(text: str) -> set[str]:
    """The variables that are assigned, counted up or read. A flag such as `--num=5` is none."""
    names = re.findall(r"(?<![\w$-])([A-Za-z_]\w*)(?: *[-+*/]?=|\+\+|--)|\+\+(\w+)|\bread ((?:[\w-]+ ?)+)", text)
    return {name for groups in names for name in " ".join(groups).split()}


_HANDLERS: dict[str, Callable[[Shell, Node], None]] = {
    "command": Shell._command,
    "variable_assignment": Shell._assignment,
    "declaration_command": Shell._declaration,
    "unset_command": Shell._unset,
    "redirected_statement": Shell._redirected,
    "function_definition": Shell._definition,
    "compound_statement": Shell._compound,
    "subshell": Shell._subshell,
    "list": Shell._list,
    "for_statement": Shell._for,
    "while_statement": Shell._open_loop,
    "c_style_for_statement": Shell._open_loop,
    "if_statement": Shell._condition,
    "case_statement": Shell._condition,
}
