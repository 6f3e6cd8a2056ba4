"""A user's OPTIONS file for db_bench, which then takes the database's options from it and not from its flags."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from rockslab.engines.db_bench.program import flag_types
from rockslab.engines.engine import Work
from rockslab.engines.options_file import DATABASE, DEFAULT_FAMILY, OptionsVariables, read_sections
from rockslab.errors import LabError
from rockslab.phrases import listed

NAME = "OPTIONS.given"
"""The copy in the step's raw folder."""
_PATHS = ("wal_dir", "db_log_dir", "db_paths", "cf_paths")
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
        return [name for name in flags if name in names and name not in ("statistics", "bloom_bits", *_PATHS)]

    def in_force(self, flags: dict[str, str]) -> dict[str, str]:
        """The flags with the file's numbers in place of the overridden ones, for the lab's own sums."""
        numbers = {name: value for name, value in self._options.items() if "int" in flag_types().get(name, "")}
        style = {"compaction_style": _STYLES.get(self._options.get("compaction_style", ""), "0")}
        return flags | {name: value for name, value in numbers.items() if value.lstrip("-").isdigit()} | style

    def text(self, wal_dir: str | None) -> str:
        sections = self.sections | {DATABASE: self.sections[DATABASE] | ({"wal_dir": wal_dir} if wal_dir else {})}
        lines = (
            line for heading, options in sections.items() for line in (heading, *map("=".join, options.items()), "")
        )
        return "\n".join(lines)

    def warnings(self, flags: dict[str, str]) -> list[str]:
        found = []
        if names := self.overridden(flags):
            found.append(f"{self.path} overrides these flags, so they are left out: {listed(names, len(names))}.")
        if families := self.unused_families:
            found.append(
                f"db_bench uses only the default column family of {self.path}, and not {listed(families, 50)}."
            )
        return found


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
    found = read_sections(path)
    families = [heading.split('"')[1] for heading in found if heading.startswith('[CFOptions "')]
    used = {
        heading: {name: value for name, value in options.items() if name not in _PATHS}
        for heading, options in found.items()
        if '"' not in heading or heading.endswith(DEFAULT_FAMILY.removeprefix("[CFOptions"))
    }
    return GivenOptions(path, used, [name for name in families if name != "default"])
