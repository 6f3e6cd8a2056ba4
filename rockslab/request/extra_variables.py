"""The arguments of `-e`, read as ansible-playbook reads them, for a command that does not start Ansible."""

import re
from collections.abc import Iterable
from typing import Any

import yaml

from rockslab.errors import LabError
from rockslab.request.document import MAX_CHARACTERS
from rockslab.request.variables import PREFIX
from rockslab.text import read_text, user_path


def read_extra_variables(arguments: Iterable[str]) -> dict[str, Any]:
    """By their short names, without those that are empty and those that are Ansible's own."""
    typed: dict[str, Any] = {}
    for argument in arguments:
        typed |= _read(argument)
    variables = {}
    for name in sorted(typed, key=lambda name: name.startswith(PREFIX)):  # A prefixed name wins.
        if typed[name] in (None, "") or name.startswith("ansible_"):
            continue
        if re.search(r"\{\{|\{%", str(typed[name])):
            raise LabError(f"`{name}` holds a template, which only a playbook can fill in. Give its value.")
        variables[name.removeprefix(PREFIX)] = typed[name]
    return variables


def _read(argument: str) -> dict[str, Any]:
    """`name=value`, several of those, a mapping in YAML or JSON, or `@FILE` with such a mapping."""
    if not argument.startswith(("@", "{", "[")):
        return _pairs(argument)
    text = read_text(user_path(argument[1:]), MAX_CHARACTERS) if argument.startswith("@") else argument
    try:
        mapping = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise LabError(f"-e {argument:.80} is not plain YAML or JSON: {' '.join(str(error).split())}") from None
    if not isinstance(mapping, dict):
        raise LabError(f"-e {argument:.80} holds no `name: value` pairs. Write it as {{keys: 5M}}, or as keys=5M.")
    return {str(name): value for name, value in mapping.items()}


def _pairs(argument: str) -> dict[str, Any]:
    # Only a command that has `-e` pays for importing Ansible.
    from ansible.errors import AnsibleError
    from ansible.parsing.splitter import parse_kv

    try:
        pairs: dict[str, Any] = parse_kv(argument)
    except (AnsibleError, UnicodeError):
        raise LabError(
            f"-e {argument:.80} has a quote, a brace or an escape that is not complete. Correct it."
        ) from None
    if "_raw_params" in pairs:
        raise LabError(f"-e needs name=value, and got {pairs['_raw_params']!r}. Put quotes round a value with spaces.")
    return pairs
