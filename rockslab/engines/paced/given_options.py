"""A user's RocksDB OPTIONS file, which travels to the host with the plan."""

from typing import NamedTuple

from rockslab.engines.options_file import DATABASE, DEFAULT_FAMILY, sections
from rockslab.engines.paced.options import TABLE, Options, plain_value
from rockslab.errors import LabError
from rockslab.text import read_text, user_path

_MAX_CHARACTERS = 4_000_000
_SECTIONS = {DEFAULT_FAMILY: "", '[TableOptions/BlockBasedTable "default"]': f"{TABLE}."}


class OptionsFile(NamedTuple):
    text: str
    default_family: Options

    @property
    def uses_block_cache(self) -> bool:
        blocks = any(name.startswith(TABLE) for name in self.default_family)
        return blocks and self.default_family.get(f"{TABLE}.no_block_cache") != "true"


def read_options_file(path: str) -> OptionsFile:
    lines = [line.strip() for line in read_text(user_path(path), _MAX_CHARACTERS).split("\n")]
    found = sections(lines)
    for heading in ("[Version]", DATABASE, DEFAULT_FAMILY):
        if heading not in found:
            raise LabError(f"{path} has no {heading} section. Give the OPTIONS-NNNNNN file from a database's folder.")
    options = {
        prefix + name: plain_value(name, value)
        for heading, prefix in _SECTIONS.items()
        for name, value in found.get(heading, {}).items()
    }
    return OptionsFile("\n".join(lines).strip() + "\n", options)
