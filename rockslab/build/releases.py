"""The last patch release of each RocksDB series, with its commit, oldest first."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

Version = tuple[int, ...]


class Release(NamedTuple):
    name: str
    commit: str
    version: Version


PACKAGED_PATCHES = (Release("6.11.4", "48bfca38f6f175435052a59791922a1a453d9609", (6, 11, 4)),)
"""Earlier patch releases that a distribution has as a source package."""


def version_of(text: str) -> Version:
    return tuple(int(part) for part in text.split("."))


@cache
def releases() -> tuple[Release, ...]:
    rows: list[Release] = []
    with Path(__file__).with_name("releases.tsv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            # A row that is named by its commit belongs to the series of the row before it.
            version = version_of(row["release"]) if "." in row["release"] else rows[-1].version
            rows.append(Release(row["release"], row["commit"], version))
    return tuple(rows)


def table_row(name: str) -> Release:
    """The row that describes a release. An earlier patch release has the flags of the last one of its series."""
    return next((release for release in releases() if release.name == name), None) or nearest_release(version_of(name))


def nearest_release(version: Version) -> Release:
    """The release of this series, or else the newest one before it."""
    series = max((release.version[:2] for release in releases() if release.version[:2] <= version[:2]), default=None)
    return next((release for release in releases() if release.version[:2] == series), releases()[0])
