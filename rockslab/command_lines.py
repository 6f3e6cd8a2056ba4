"""Commands for a user to paste. Their values may come from a stored run, and so from anyone."""

import json
import math
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from rockslab import redaction

_PLAIN_TEXT = re.compile(r"[\w.,:=;/*%+@\[\]-]+")
# Ansible evaluates a template in any variable, however the shell quotes it, and a template can run any program.
_TEMPLATE = re.compile(r"\{[{%#]|#jinja2")


def command_line(words: Sequence[str] = (), variables: Mapping[str, Any] | None = None) -> str:
    """The words, and `-e` for each variable that has a value. Empty if pasting it could do more than it shows."""
    arguments = [redaction.text(word) for word in words]
    for name, value in redaction.redacted(dict(variables or {})).items():
        if value not in ({}, [], "", None):
            arguments += ["-e", _assignment(name, value)]
    for argument in arguments:
        if _TEMPLATE.search(argument) or not argument.isprintable() or redaction.HIDDEN in argument:
            return ""
    return shlex.join(arguments)


def extra_variables(**variables: Any) -> str:
    """The part of a command that sets these variables, for a sentence that says what to add."""
    return command_line(variables=variables) or " ".join(f"-e {name}=VALUE" for name in variables)


def _assignment(name: str, value: Any) -> str:
    """As people type it where that has one meaning. Ansible splits `name=value` at spaces, so the rest is YAML.

    A list is written with commas. A variable that is split at spaces must therefore be given as text.
    """
    parts = [value]
    if isinstance(value, dict) and name == "flags":
        parts = [f"{flag}={text}" for flag, text in value.items()]
    elif isinstance(value, list):
        parts = value
    if all(isinstance(part, str | int | float) and _PLAIN_TEXT.fullmatch(str(part)) for part in parts):
        return f"{name}={','.join(map(str, parts))}"
    if isinstance(value, dict) and name != "flags" and all(str(word).isalpha() for word in value.values()):
        import yaml  # It takes long to import, and few commands get here.

        return yaml.safe_dump({name: value}, default_flow_style=True, width=math.inf).strip()
    return json.dumps({name: value}, ensure_ascii=False)
