"""A user's RocksDB OPTIONS file, which travels to the host with the plan."""

from typing import NamedTuple

from rockslab.engines.options_file import DEFAULT_FAMILY, read_sections
from rockslab.engines.paced.options import TABLE, Options, plain_value

_SECTIONS = {DEFAULT_FAMILY: "", '[TableOptions/BlockBasedTable "default"]': f"{TABLE}."}


class OptionsFile(NamedTuple):
    text: str
    default_family: Options

    @property
    def uses_block_cache(self) -> bool:
        blocks = any(name.startswith(TABLE) for name in self.default_family)
        return blocks and self.default_family.get(f"{TABLE}.no_block_cache") != "true"


def read_options_file(path: str) -> OptionsFile:
    found = read_sections(path)
    options = {
        prefix + name: plain_value(name, value)
        for heading, prefix in _SECTIONS.items()
        for name, value in found.get(heading, {}).items()
    }
    lines = (
        line for heading, pairs in found.items() for line in (heading, *(f"{name}={pairs[name]}" for name in pairs))
    )
    return OptionsFile("\n".join(lines) + "\n", options)
