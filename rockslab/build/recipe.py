"""A recipe says how to make a program on a host; a build is the record of having done so."""

from typing import Any

from rockslab import ROOT
from rockslab.build.pin import UPSTREAM, Pin
from rockslab.build.requirements import COMPRESSION, TO_BUILD_FROM_SOURCE
from rockslab.build.source import Source
from rockslab.model import Model

MAKE_FILES = ("templates/build/rocksdb",)


def script_of(recipe_name: str) -> str:
    paths = [ROOT / f"templates/build/{name}.sh" for name in ("functions", recipe_name)]
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


class Recipe(Model):
    name: str
    """The script is templates/build/NAME.sh, and a recipe that needs this one gets $NAME_PREFIX."""
    title: str
    source: Source | None = None
    files: tuple[str, ...] = ()
    """Text files, or folders of them, from the project's root. Each lands in the work tree: a folder as its content."""
    upload: str = ""
    """A file on the control node, which the host gets in place of a source archive."""
    env: dict[str, str] = {}
    needs: tuple["Recipe", ...] = ()
    requires: tuple[str, ...] = ()
    """What the host must have, as rockslab/build/requirements.py names it."""
    objects_depend_on: tuple[str, ...] = ()
    """The source's files that choose the compiler's flags. With them, builds of other commits share objects."""

    @property
    def compiles_cxx(self) -> bool:
        return bool(self.source or "ALLOCATOR" in self.env) or any(
            path for name in self.files for path in (ROOT / name).glob("*.cc")
        )

    @property
    def compiles(self) -> bool:
        """False for a recipe that only points to a program that the host has."""
        return bool(self.source or self.files)

    def with_compiler(self, compiler: str) -> "Recipe":
        """This recipe and all that it needs, with their C++ compiled by `compiler`. An empty name means g++."""
        env = self.env | {"CXX": compiler} if compiler and self.compiles_cxx else self.env
        return self.but(env=env, needs=tuple(needed.with_compiler(compiler) for needed in self.needs))

    def with_needs(self) -> list["Recipe"]:
        """This recipe after all that it needs."""
        return [*(recipe for needed in self.needs for recipe in needed.with_needs()), self]

    def for_host(self, prefixes: dict[str, str]) -> dict[str, Any]:
        """Everything that rockslab/host/builder/cache.py needs. `prefixes` are those of finished builds, by title."""
        files = {}
        for root in (ROOT / name for name in self.files):
            for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
                name = path.relative_to(root if root.is_dir() else root.parent)
                if path.is_file() and "target" not in name.parts:
                    files[str(name)] = path.read_text(encoding="utf-8")
        return {
            "name": self.name,
            "title": self.title,
            "script": script_of(self.name),
            "files": files,
            "env": self.env | {f"{needed.name.upper()}_PREFIX": prefixes[needed.title] for needed in self.needs},
            "commit": self.source.commit if self.source else "",
            "objects_depend_on": self.objects_depend_on,
        }


class BuildFailure(Model):
    """A recipe that ran and failed. It is written to the file that `rockslab_failure_file` names, if any."""

    title: str
    commits: tuple[str, ...]
    """Its own, and those of the recipes that it needs."""


class Build(Model):
    title: str
    prefix: str = "."
    built: bool = False
    """False for the stand-in with which `render` and `--check` plan."""
    commit: str = ""
    origin: str = ""
    hashes: dict[str, str] = {}
    """SHA-256 of each file in bin/ and lib/."""
    facts: dict[str, str] = {}
    """What the recipe's `describe` printed. Values of a repeated name are joined by line breaks."""
    build_seconds: int = 0
    needs: tuple["Build", ...] = ()

    def program(self, name: str) -> str:
        return f"{self.prefix}/bin/{name}" if self.built else f"./{name}"


def rocksdb_recipe(pin: Pin) -> Recipe:
    title = f"RocksDB {pin.label}"
    if pin.kind == "system":
        return Recipe(name="rocksdb", title=title, env={"BINARY": "db_bench"}, requires=("db_bench", "awk"))
    if pin.kind == "binary":
        return Recipe(name="rocksdb", title=title, env={"BINARY": pin.path}, requires=("awk",))
    if pin.allocator:
        compiled = rocksdb_recipe(
            pin.but(allocator="", label=f"{pin.label.removesuffix(' ' + pin.allocator)} jemalloc")
        )
        requires = ("g++", "tcmalloc") if pin.allocator == "tcmalloc" else ("g++",)
        return Recipe(
            name="rocksdb", title=title, env={"ALLOCATOR": pin.allocator}, needs=(compiled,), requires=requires
        )
    return Recipe(
        name="rocksdb",
        title=title,
        env={"MORE_CXXFLAGS": pin.cxxflags} if pin.cxxflags else {},
        source=Source(commit=pin.commit, upstream=UPSTREAM, repo=pin.repo),
        files=MAKE_FILES,
        objects_depend_on=("Makefile", "build_tools/build_detect_platform"),
        requires=(*TO_BUILD_FROM_SOURCE, "gflags", "jemalloc", "liburing", *COMPRESSION),
    )
