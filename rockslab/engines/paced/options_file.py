"""A user's RocksDB OPTIONS file, which travels to the host with the plan."""

import re
from typing import NamedTuple

from rockslab.engines.paced.options import TABLE, Options, plain_value
from rockslab.errors import LabError
from rockslab.text import open_text, user_path

_MAX_CHARACTERS = 4_000_000
_SECTIONS = {'[CFOptions "default"]': "", '[TableOptions/BlockBasedTable "default"]': f"{TABLE}."}


class OptionsFile(NamedTuple):
    text: str
    default_family: Options

    @property
    def uses_block_cache(self) -> bool:
        blocks = any(name.startswith(TABLE) for name in self.default_family)
        return blocks and self.default_family.get(f"{TABLE}.no_block_cache") != "true"


def read_options_file(path: str) -> OptionsFile:
    with open_text(user_path(path)) as file:
        text = file.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise LabError(f"{path} has over {_MAX_CHARACTERS:,} characters, the limit. Is it an OPTIONS file?")
    text = re.sub("[\u200b\ufeff\x1a]", "", text.replace("\xa0", " "))
    lines = [line.strip() for line in text.split("\n")]

    seen, options, prefix = set(), {}, None
    for line in (line.partition("#")[0].strip() for line in lines):
        if line.startswith("["):
            seen.add(line)
            prefix = _SECTIONS.get(line)
        elif prefix is not None and "=" in line:
            name, _, value = line.partition("=")
            options[prefix + name.strip()] = plain_value(name, value.strip())
    for section in ("[Version]", "[DBOptions]", '[CFOptions "default"]'):
        if section not in seen:
            raise LabError(f"{path} has no {section} section. Give the OPTIONS-NNNNNN file from a database's folder.")
    return OptionsFile("\n".join(lines).strip() + "\n", options)
