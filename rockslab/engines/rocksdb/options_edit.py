"""Changing some lines of a user's OPTIONS file, and mending only what RocksDB itself could not load."""

import re
from dataclasses import dataclass, field

from rockslab.engines.rocksdb.option_table import is_of_database
from rockslab.engines.rocksdb.option_values import CACHE, CACHE_CAPACITY, TABLE, Options, checked
from rockslab.engines.rocksdb.options_file import ASSIGNMENT, COMMENT, DEFAULT_FAMILY, HEADING

_VERSION, _DATABASE, _FAMILY, _TABLE = "Version", "DBOptions", "CFOptions", "TableOptions"
_KINDS = (_VERSION, _DATABASE, _FAMILY, _TABLE)
_READ_ALIKE = re.compile(r"\d+[KMGTkmgt]|[01]")


@dataclass
class _Section:
    heading: str
    lines: list[str] = field(default_factory=list)

    def set(self, name: str, value: str) -> None:
        """`name` may be a member of a group, which has one line."""
        group, _, member = name.partition(".")
        for place in reversed(range(len(self.lines))):
            line = self.lines[place]
            assignment = ASSIGNMENT.fullmatch(COMMENT.sub("", line).strip())
            if assignment and assignment["name"].lower() in (name.lower(), group.lower()):
                if member and assignment["name"].lower() == group.lower():
                    name, value = group, _with_member(assignment["value"], member, value)
                self.lines[place] = _rewritten(line, name, value)
                return
        last = max((place for place, line in enumerate(self.lines) if COMMENT.sub("", line).strip()), default=-1)
        indent = _indent(self.lines[last]) if last >= 0 else ""
        self.lines.insert(last + 1, f"{indent}{group}={{{member}={value}}}" if member else f"{indent}{name}={value}")


class _File:
    def __init__(self, text: str) -> None:
        self._opening: list[str] = []
        self._sections: dict[tuple[str, str], _Section] = {}
        current: _Section | None = None
        for typed in text.removesuffix("\n").split("\n"):
            line = re.sub(r"^(\s*)(;|//)", r"\1#", typed)
            bare = COMMENT.sub("", line).strip()
            if heading := HEADING.fullmatch(bare):
                kind = next(kind for kind in _KINDS if kind.lower() == heading["kind"].lower())
                current = self.section(kind, heading["family"] or DEFAULT_FAMILY, heading["format"] or "")
            elif assignment := ASSIGNMENT.fullmatch(bare):
                self._add_option(current, line, assignment["name"], assignment["value"])
            else:
                (current.lines if current else self._opening).append(line)

    def section(self, kind: str, family: str = "", table_format: str = "") -> _Section:
        family = family if kind in (_FAMILY, _TABLE) else ""
        if kind == _TABLE:
            self.section(_FAMILY, family)
        title = f"{kind}/{table_format or 'BlockBasedTable'}" if kind == _TABLE else kind
        return self._sections.setdefault((kind, family), _Section(f'[{title} "{family}"]' if family else f"[{title}]"))

    def set(self, family: str, name: str, value: str) -> None:
        name = CACHE if name == CACHE_CAPACITY else name
        if name.startswith(f"{TABLE}."):
            self.section(_TABLE, family).set(name.removeprefix(f"{TABLE}."), value)
        else:
            self.section(_DATABASE if is_of_database(name) else _FAMILY, family).set(name, value)

    def text(self, version: str) -> str:
        """RocksDB needs its version, its database's options and the default family, in that order."""
        about = self.section(_VERSION)
        for name, value in (("rocksdb_version", version), ("options_file_version", "1.1")):
            if not any(line.strip().startswith(name) for line in about.lines):
                about.set(name, value)
        self.section(_DATABASE)
        self.section(_FAMILY, DEFAULT_FAMILY)
        families = list(dict.fromkeys(["", DEFAULT_FAMILY, *(family for _, family in self._sections)]))
        lines = list(self._opening)
        for kind, family in sorted(self._sections, key=lambda key: (families.index(key[1]), _KINDS.index(key[0]))):
            lines += [self._sections[kind, family].heading, *self._sections[kind, family].lines]
        return "\n".join([*lines, ""])

    def _add_option(self, section: _Section | None, line: str, name: str, value: str) -> None:
        """People write `64MB` and `yes`, which RocksDB misreads or refuses."""
        prefix = f"{TABLE}." if section and section.heading.startswith(f"[{_TABLE}") else ""
        is_plain = value.startswith("{") or (section and section.heading == f"[{_VERSION}]")
        ((usual_name, plain),) = [(prefix + name, value)] if is_plain else checked({prefix + name: value}).items()
        usual_name = (CACHE if usual_name == CACHE_CAPACITY else usual_name).removeprefix(prefix)
        has_semicolon = COMMENT.sub("", line).rstrip().endswith(";")
        if usual_name != name or has_semicolon or (plain != value and not _READ_ALIKE.fullmatch(value)):
            line = _rewritten(line, usual_name, plain)
        (section or self.section(_DATABASE if is_of_database(usual_name) else _FAMILY, DEFAULT_FAMILY)).lines.append(
            line
        )


def edited(text: str, family: str, changes: Options, version: str) -> str:
    """`changes` are for this family and for its database. `version` is written if the file names none."""
    file = _File(text)
    for name, value in changes.items():
        file.set(family, name, value)
    return file.text(version)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _rewritten(line: str, name: str, value: str) -> str:
    comment = re.search(r"\s*(?<!\\)#.*", line)
    return f"{_indent(line)}{name}={value}{comment[0] if comment else ''}"


def _with_member(group: str, member: str, value: str) -> str:
    changed, count = re.subn(rf"(?<=[{{;])\s*{re.escape(member)}\s*=[^;}}]*", f"{member}={value}", group)
    return changed if count else f"{{{member}={value};{group.removeprefix('{')}"
