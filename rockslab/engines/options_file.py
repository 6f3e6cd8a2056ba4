"""The OPTIONS file that RocksDB writes into a database's folder."""

from collections.abc import Iterable

DATABASE, DEFAULT_FAMILY = "[DBOptions]", '[CFOptions "default"]'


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
