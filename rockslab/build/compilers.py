"""Which C++ compilers can build which RocksDB."""

from typing import NamedTuple

from rockslab.build.releases import Version
from rockslab.errors import LabError


class Requirement(NamedTuple):
    since: Version
    oldest: dict[str, Version]
    reason: str


# From the INSTALL.md of these releases, newest first.
_REQUIREMENTS = (
    Requirement((10, 7), {"GCC": (11,), "Clang": (10,)}, reason="it is written in C++20"),
    Requirement((7, 0), {"GCC": (7,), "Clang": (5,)}, reason="it is written in C++17"),
    Requirement((0,), {"GCC": (4, 8)}, reason="it is written in C++11"),
)
# Clang also defines GCC's macros, so it comes first.
_VERSION_MACROS = {"Clang": ("__clang_major__", "__clang_minor__"), "GCC": ("__GNUC__", "__GNUC_MINOR__")}


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))


def refuse_old_compiler(name: str, macros: dict[str, str], rocksdb: Version) -> None:
    """`macros` are those that the compiler called `name` predefines."""
    family = next(family for family, (major, _) in _VERSION_MACROS.items() if major in macros)
    version = tuple(int(macros[macro]) for macro in _VERSION_MACROS[family])
    needed = next(requirement for requirement in _REQUIREMENTS if rocksdb >= requirement.since)
    if version < needed.oldest.get(family, ()):
        choices = " or ".join(f"{other} {_dotted(oldest)}" for other, oldest in needed.oldest.items())
        raise LabError(
            f"RocksDB {_dotted(rocksdb)} needs at least {choices}, because {needed.reason}. "
            f"On this host, {name} is {family} {_dotted(version)}. Nothing was built.\n"
            f"Install a newer compiler and name it, for example with -e compiler=g++-{needed.oldest['GCC'][0]}."
        )
