"""Reading a YAML file with every scalar as text, so that `7.10`, `off` and `0123` stay what was typed."""

import re
from collections import ChainMap
from pathlib import Path
from typing import Any

import yaml

from rockslab.errors import LabError
from rockslab.text import read_text

MAX_CHARACTERS = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def read_document(path: Path, is_shipped: bool = False) -> dict[str, Any]:
    """An empty value, `~` and `null` read as None. The lab's own files are known to be UTF-8."""
    text = path.read_text(encoding="utf-8") if is_shipped else read_text(path, MAX_CHARACTERS)
    text = re.sub(r"(?m)^```\w*$", "", text)
    if (tabbed := re.search(r"(?m)^ *\t[ \t]*[^#\s]", text)) and re.search(r"(?m)^\t* [ \t]*[^#\s]", text):
        line_number = text.count("\n", 0, tabbed.start()) + 1
        raise LabError(
            f"{path}, line {line_number}: indents mix tabs and spaces, so their depth is unclear. Use spaces."
        )
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(), text)
    try:
        _check_depth(text)
        root = yaml.compose(text, _Loader)
        document = root and _Builder().value(root, depth=0)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise LabError(f"{path}{line}: not valid YAML: {error.problem}. Check indents, colons and quotes.") from None
    except (yaml.YAMLError, LabError) as error:
        raise LabError(f"{path}: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict):
        raise LabError(f"{path} holds no `name: value` pairs. docs/scenarios.md shows a scenario.")
    return document


def _too_deep() -> LabError:
    return LabError(f"It nests deeper than {MAX_DEPTH} levels, the limit. Flatten it.")


def _check_depth(text: str) -> None:
    """Before composing, which recurses."""
    depth = 0
    for event in yaml.parse(text, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_deep()


class _Builder:
    def __init__(self) -> None:
        self._values = 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:
            raise LabError(f"With its aliases it has over {MAX_VALUES:,} values, the limit. Use `extends` instead.")
        if depth > MAX_DEPTH:
            raise _too_deep()
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        return self._mapping(node, depth)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        written: dict[str, Any] = {}
        for key, item in node.value:
            line, value = key.start_mark.line + 1, self.value(item, depth + 1)
            if not isinstance(key, yaml.ScalarNode):
                raise LabError(f"Line {line} has a key that is no plain name. Put quotes round a value with {{ }}.")
            if key.value in written:
                raise LabError(f"`{key.value}` stands twice, again on line {line}. Keep one.")
            sources = value if isinstance(value, list) else [value]
            if key.value == "<<" and all(isinstance(source, dict) for source in sources):
                merged |= ChainMap(*sources)  # As YAML defines it, the first mapping of a list wins.
            else:
                written[key.value] = value
        return merged | written
