"""Where LevelDB's db_bench comes from, and what a build of it must be."""

from rockslab.build.recipe import Build, Recipe
from rockslab.build.requirements import TO_BUILD_FROM_SOURCE
from rockslab.build.source import Source
from rockslab.engines.leveldb.variables import RELEASE, LevelDbVariables
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.settings import Settings

SOURCE = Source(commit="99b3c03b3284f5886f9ef9a4ef703d57373e61be", upstream="https://github.com/google/leveldb.git")
_REQUIRES = (*TO_BUILD_FROM_SOURCE, "snappy", "jemalloc")
_FAULTS = {
    ("assertions", "on"): "with assertions",
    ("optimization", "off"): "without optimization",
    ("snappy", "off"): "without snappy",
}


def is_the_labs(settings: Settings) -> bool:
    return settings.of(LevelDbVariables).leveldb.removeprefix("v") in (RELEASE, f"{RELEASE}.0")


def recipe(settings: Settings) -> Recipe:
    wanted = settings.of(LevelDbVariables).leveldb
    if is_the_labs(settings):
        files = ("templates/build/leveldb.mk", "templates/build/leveldb_mapped_files.cc")
        return Recipe(name="leveldb", title=f"LevelDB {RELEASE}", source=SOURCE, files=files, requires=_REQUIRES)
    if not wanted.startswith(("/", "~/")):
        raise LabError(
            f"leveldb={wanted} is neither {RELEASE}, which the lab builds, nor a full path. "
            "For another release, give the path of its db_bench on the hosts."
        )
    return Recipe(name="leveldb", title=f"LevelDB {wanted}", env={"BINARY": wanted}, requires=("awk",))


def _faults(build: Build) -> str:
    return " and ".join(fault for (fact, value), fault in _FAULTS.items() if build.facts.get(fact) == value)


def vet(build: Build) -> None:
    """A user's own binary is run as it is, with a deviation."""
    if build.commit and (faults := _faults(build)):
        raise LabError(
            f"{build.title} came out {faults}, so its numbers would mislead. "
            "Check that g++ and snappy are the distribution's own, or set `leveldb` to a release build."
        )


def deviations(build: Build) -> list[Deviation]:
    if faults := _faults(build):
        return [Deviation.of("build", "release, with snappy", f"built {faults}", Because.NO_RELEASE_BUILD())]
    return []
