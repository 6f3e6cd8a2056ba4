"""The OPTIONS file that RocksDB writes into a database's folder."""

from collections.abc import Iterable
from typing import Annotated

from rockslab.errors import LabError
from rockslab.request.variables import Text, Variable, Variables
from rockslab.text import read_text, user_path

_MAX_CHARACTERS = 4_000_000
DATABASE, DEFAULT_FAMILY = "[DBOptions]", '[CFOptions "default"]'


class OptionsVariables(Variables):
    """For every engine that runs RocksDB with a user's options."""

    options_file: Annotated[
        Text,
        Variable(
            "[An OPTIONS file](workloads.md#an-options-file) on the control node, in place of the scenario's options.",
            for_each_host=True,
            ansible_type="path",
            names_a_file=True,
        ),
    ] = ""


def sections(lines: Iterable[str]) -> dict[str, dict[str, str]]:
    """The options under each heading."""
    found: dict[str, dict[str, str]] = {}
    options: dict[str, str] = {}
    for line in (line.partition("#")[0].strip() for line in lines):
        if line.startswith("["):
            options = found.setdefault(line, {})
        elif "=" in line:
            name, _, value = line.partition("=")
            options[name.strip()] = value.strip()
    return found


def read_sections(path: str) -> dict[str, dict[str, str]]:
    """Of a user's file."""
    found = sections(read_text(user_path(path), _MAX_CHARACTERS).split("\n"))
    for heading in ("[Version]", DATABASE, DEFAULT_FAMILY):
        if heading not in found:
            raise LabError(f"{path} has no {heading} section. Give the OPTIONS-NNNNNN file from a database's folder.")
    return found
