"""What one db_bench accepts: asked of the binary where there is one, else looked up in the tables."""

import csv
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rockslab import values
from rockslab.build.pin import Pin
from rockslab.build.recipe import Build
from rockslab.build.releases import Version, nearest_release, releases, table_row, version_of
from rockslab.engines.rocksdb.engine import checked_double
from rockslab.errors import LabError


class Program(NamedTuple):
    name: str
    version: Version
    flags: frozenset[str]
    benchmarks: frozenset[str]
    certain: bool
    """False for a guess at a commit or a binary that has not been built or seen yet."""
    assertions: bool = False
    is_release: bool = False
    """It is a release of RocksDB itself, and no fork, other commit or binary of the user's."""
    described_flags: str = ""
    """A line for each flag of a built program: its name, its type and its default."""
    lacks_io_uring: bool = False

    def defaults(self) -> dict[str, str]:
        """Without a build, only those that the table has."""
        typed = {row["flag"]: row["literal_default"] for row in _rows_of("flag", nearest_release(self.version).name)}
        for line in self.described_flags.splitlines():
            flag, _, *default = line.split()
            typed[flag] = "".join(default)
        defaults = {}
        for flag, text in typed.items():
            if flag in self.flags and text != "?":
                defaults[flag] = {"true": "1", "false": "0"}.get(text, text.strip('"'))
        return defaults


@cache
def table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(f"{name}s.tsv").open(encoding="utf-8") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def _rows_of(kind: str, release: str) -> list[dict[str, str]]:
    order = {row.name: index for index, row in enumerate(releases())}
    return [row for row in table(kind) if order[row["first"]] <= order[release] <= order[row["last"]]]


@cache
def in_release(kind: str, release: str) -> frozenset[str]:
    return frozenset(row[kind] for row in _rows_of(kind, release))


@cache
def flag_types() -> dict[str, str]:
    return {row["flag"]: row["type"] for row in table("flag")}


@cache
def _drifted_flags() -> frozenset[str]:
    return frozenset(flag for flag, rows in Counter(row["flag"] for row in table("flag")).items() if rows > 1)


def drifted_defaults(build: Build) -> dict[str, str]:
    """This build's defaults of the flags whose default or type is not the same in all releases."""
    defaults = {}
    for line in build.facts.get("flag", "").splitlines():
        match line.split():
            case [flag, _type, default] if flag in _drifted_flags():
                defaults[flag] = default
    return defaults


def span(kind: str, name: str) -> str | None:
    """The releases that have a `flag` or a `benchmark`."""
    rows = [row for row in table(kind) if row[kind] == name]
    return f"{rows[0]['first']} to {rows[-1]['last']}" if rows else None


def program_of(pin: Pin, build: Build) -> Program:
    row = table_row(pin.release) if pin.release else releases()[-1]
    if build.built:
        # Releases before 3.0 all say that they are 2.0.
        flags = frozenset(line.split()[0] for line in build.facts.get("flag", "").splitlines())
        version = row.version if pin.release else _own_version(build, flags)
        # A db_bench does not list its benchmarks truly, and one between two releases may have any.
        known = frozenset(row["benchmark"] for row in table("benchmark"))
        release = nearest_release(version).name if pin.kind == "system" else pin.release and row.name
        benchmarks = in_release("benchmark", release) if release else known
        return Program(
            name=build.title,
            version=version,
            flags=flags,
            benchmarks=benchmarks,
            certain=True,
            assertions=build.facts.get("assertions") == "on",
            is_release=bool(release) and "fork" not in build.facts,
            described_flags=build.facts.get("flag", ""),
            # A program that is linked statically names no library.
            lacks_io_uring="libc." in (libraries := build.facts.get("libraries", "")) and "liburing" not in libraries,
        )
    flags, benchmarks = in_release("flag", row.name), in_release("benchmark", row.name)
    return Program(build.title, row.version, flags, benchmarks, bool(pin.release), is_release=bool(pin.release))


def _own_version(build: Build, flags: frozenset[str]) -> Version:
    """A fork numbers its own releases, so it counts as the release of RocksDB whose flags are most like its own."""
    if "fork" not in build.facts:
        return version_of(build.facts["version"])
    return min(reversed(releases()), key=lambda release: len(in_release("flag", release.name) ^ flags)).version


@cache
def _value(name: str, text: str) -> str:
    kind = flag_types().get(name, "string")
    if kind == "bool":
        return str(int(values.truth(text)))
    if kind == "double":
        return checked_double(text)
    if "int" not in kind or re.fullmatch(r"[1-9]\d{18,19}", text):
        return text
    if re.fullmatch(r"-\d{1,18}", text) and not kind.startswith("u"):
        return str(int(text))
    if text.lower() in ("true", "false", "yes", "no", "on", "off"):
        return str(int(values.truth(text)))
    in_bytes = re.search("size|bytes|rate_limit$", name) and not re.search("batch_size|multiplier|percent", name)
    number = (values.seconds if name == "duration" else values.size_bytes if in_bytes else values.count)(text)
    if kind == "int32" and number >= 2**31:
        raise LabError(f"{text!r} is past db_bench's limit of {2**31 - 1:,}.")
    return str(number)


def normalise(flags: dict[str, str]) -> dict[str, str]:
    normal = {}
    for name, text in flags.items():
        if name not in flag_types() and name.startswith("no") and flag_types().get(name[2:]) == "bool" and text == "1":
            name, text = name[2:], "0"
        try:
            normal[name] = _value(name, "".join(text.split()) if name == "benchmarks" else text)
        except LabError as error:
            raise LabError(f"The flag {name}: {error}") from None
    return normal
