"""A user's OPTIONS file for db_bench, which then takes the database's options from it and not from its flags."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rockslab.engines.db_bench.program import flag_types
from rockslab.engines.engine import Work
from rockslab.engines.rocksdb.options import DATABASE, PATH_OPTIONS, OptionsVariables, read_sections, section_lines
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.warnings import Warn
from rockslab.phrases import listed

_STYLES = {"kCompactionStyleLevel": "0", "kCompactionStyleUniversal": "1", "kCompactionStyleFIFO": "2"}


@cache
def _listed_as_overridden() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("overridden_flags.txt").read_text().partition("\n")[2].split())


class GivenOptions(NamedTuple):
    path: str
    sections: dict[str, dict[str, str]]
    """Those that db_bench uses, without the paths."""
    unused_families: list[str]

    @property
    def _options(self) -> dict[str, str]:
        return {name: value for options in self.sections.values() for name, value in options.items()}

    def overridden(self, flags: dict[str, str]) -> list[str]:
        """The file's own names cover the flags of releases that are newer than the list."""
        names = _listed_as_overridden() | self._options.keys()
        return [name for name in flags if name in names and name not in ("statistics", "bloom_bits", *PATH_OPTIONS)]

    def in_force(self, flags: dict[str, str]) -> dict[str, str]:
        """The flags with the file's numbers in place of the overridden ones, for the lab's own sums."""
        numbers = {name: value for name, value in self._options.items() if "int" in flag_types().get(name, "")}
        style = {"compaction_style": _STYLES.get(self._options.get("compaction_style", ""), "0")}
        return flags | {name: value for name, value in numbers.items() if value.lstrip("-").isdigit()} | style

    def text(self, wal_dir: str | None) -> str:
        sections = self.sections | {DATABASE: self.sections[DATABASE] | ({"wal_dir": wal_dir} if wal_dir else {})}
        lines = []
        for heading, options in sections.items():
            lines += [*section_lines(heading, options), ""]
        return "\n".join(lines)

    def warnings(self, flags: dict[str, str]) -> Iterator[Finding]:
        if overridden := self.overridden(flags):
            yield Warn.OPTIONS_FILE_OVERRIDES(path=self.path, flags=overridden)
        if self.unused_families:
            yield Warn.FAMILIES_UNUSED(path=self.path, families=listed(self.unused_families, 50))


def given_options(work: Work, flags: dict[str, str]) -> GivenOptions | None:
    path = work.settings.of(OptionsVariables).options_file or flags.get("options_file", "").strip()
    if not path:
        return None
    given = _read(path)
    if swept := given.overridden({name: "" for name in work.point if name not in work.scenario.variants}):
        raise LabError(f"{path} overrides {swept[0]}, so a sweep of it would measure the same thing each time.")
    return given


@cache
def _read(path: str) -> GivenOptions:
    used, unused_families = {}, []
    for heading, options in read_sections(path).items():
        family = heading.split('"')[1] if '"' in heading else "default"
        if family == "default":
            used[heading] = {name: value for name, value in options.items() if name not in PATH_OPTIONS}
        elif heading.startswith("[CFOptions"):
            unused_families.append(family)
    return GivenOptions(path, used, unused_families)
