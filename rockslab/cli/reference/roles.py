"""The roles' argument specs and defaults, from the declarations of the variables."""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import yaml

from rockslab import ROOT
from rockslab.plan.variables import all_variables, needs_in_words
from rockslab.request.variables import PREFIX, Variable

_ANSIBLE_TYPES = {bool: "bool", tuple: "list", str: "str", int: "str", float: "str"}
"""A number is `str`, because people type it with a unit. What has several forms, as `flags` has, is `raw`."""
_SPECS_HEADER = "---\n# `make format` writes the options from the variables' declarations, and keeps the rest.\n"
_DEFAULTS_HEADER = """\
---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.
"""


def role_files() -> dict[Path, str]:
    files = {}
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        role = path.parents[1]
        files[path] = _argument_specs(role.name, yaml.safe_load(path.read_text(encoding="utf-8")))
        if variables := _taken_by(role.name):
            files[role / "defaults/main.yml"] = _defaults(variables)
    return files


def _taken_by(role: str) -> list[Variable]:
    """By any of its entry points."""
    return [variable for variable in all_variables().values() if role in map(_role_of, variable.roles)]


def _role_of(entry_point: str) -> str:
    return entry_point.partition("/")[0]


def _argument_specs(role: str, document: dict[str, Any]) -> str:
    for entry, spec in document["argument_specs"].items():
        entry_point = role if entry == "main" else f"{role}/{entry}"
        variables = [variable for variable in _taken_by(role) if entry_point in variable.roles]
        spec["options"] = {PREFIX + variable.name: _option(variable) for variable in variables}
    return _SPECS_HEADER + yaml.dump(document, Dumper=_IndentedLists, sort_keys=False, allow_unicode=True, width=110)


class _IndentedLists(yaml.SafeDumper):
    """As ansible-lint wants them."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _option(variable: Variable) -> dict[str, Any]:
    """It has no `default` and no `choices`: with them, Ansible would refuse a null, and `Quick` for `quick`."""
    option: dict[str, Any] = {"type": variable.ansible_type or _ANSIBLE_TYPES.get(_plain_type(variable.type), "raw")}
    if option["type"] == "list":
        option["elements"] = "str"
    if variable.name != "prefixed_only":
        option["aliases"] = [variable.name]  # Ansible refuses a role parameter that is neither an option nor an alias.
    sentences = [re.sub(r"`([^`]+)`", r"C(\1)", text) for text in _description(variable)]
    return option | {"description": sentences}


def _plain_type(annotation: Any) -> Any:
    """`int` for `Annotated[int, …] | None`, and `tuple` for `tuple[str, ...]`."""
    while get_origin(annotation) in (Annotated, Union, UnionType):
        annotation = get_args(annotation)[0]
    return get_origin(annotation) or annotation


def _description(variable: Variable) -> list[str]:
    sentences = [variable.plain_help]
    if default := default_in_words(variable):
        sentences.append(f"Default: {default}.")
    if needs := needs_in_words(variable):
        sentences.append(f"It needs {needs}.")
    return sentences


def default_in_words(variable: Variable) -> str:
    if variable.default_in_words:
        return variable.default_in_words
    if isinstance(variable.default, bool):
        return "`yes`" if variable.default else "`no`"
    return f"`{variable.default}`" if variable.default else ""


def _defaults(variables: Iterable[Variable]) -> str:
    text = _DEFAULTS_HEADER
    for variable in variables:
        comment = textwrap.wrap(" ".join(_description(variable)), width=118)
        text += "\n" + "".join(f"# {line}\n" for line in comment) + f"{PREFIX}{variable.name}:\n"
    return text
