"""The builds behind a JMH step: the library under test, the suite, and the two joined."""

from typing import Annotated

from rockslab.build.pin import UPSTREAM, Pin
from rockslab.build.recipe import MAKE_FILES, Recipe
from rockslab.build.releases import version_of
from rockslab.build.requirements import COMPRESSION, TO_BUILD_FROM_SOURCE
from rockslab.build.source import Source
from rockslab.errors import LabError, Unsupported
from rockslab.request.variables import Variable, Variables
from rockslab.values import one_of

_OLDEST = (5, 18)
_ORIGINS = ("release", "source")
_JAVA = ("jdk", "maven")
_SUITE = Recipe(name="jmh", title="JMH suite", files=("drivers/jmh",), requires=_JAVA)


class JmhVariables(Variables):
    rocksdbjni: Annotated[
        str,
        one_of("value of rocksdbjni", _ORIGINS),
        Variable(
            "[The library under test](suites.md#java): `release` takes the released jar, and `source` builds one.",
            for_each_host=True,
            default_in_words="the jar of a release, and a build of a commit",
            choices=_ORIGINS,
        ),
    ] = ""


def joined_recipe(pin: Pin, origin: str) -> Recipe:
    library = _library_recipe(pin, origin)
    title = library.title.replace("rocksdbjni", "RocksJava", 1)
    return Recipe(name="rocksjava", title=title, needs=(library, _SUITE))


def _library_recipe(pin: Pin, origin: str) -> Recipe:
    if pin.allocator or pin.compiler or pin.cxxflags:
        raise LabError("RocksJava has no A/B runs over `allocator`, `compiler` or `cxxflags`. Leave them out.")
    if pin.kind != "source":
        raise LabError(f"rocksdb={pin.label} names a db_bench, which Java cannot load. Give a release or a commit.")
    if pin.release and ("." not in pin.release or version_of(pin.release) < _OLDEST):
        raise Unsupported(f"RocksJava {pin.label} is too old for the suite. Give {_OLDEST[0]}.{_OLDEST[1]} or later.")
    if origin == "release" and not pin.release:
        raise LabError(f"rocksdb={pin.label} is no release, so it has no released jar. Leave rocksdbjni unset.")
    if origin == "release" or not (origin or pin.by_commit):
        return Recipe(
            name="rocksdbjni", title=f"rocksdbjni {pin.label}", env={"JAR_VERSION": pin.release}, requires=_JAVA
        )
    return Recipe(
        name="rocksdbjni",
        title=f"rocksdbjni {pin.label} from source",
        source=Source(commit=pin.commit, upstream=UPSTREAM, repo=pin.repo),
        files=(*MAKE_FILES, "templates/build/rocksdbjni.mk"),
        requires=(*TO_BUILD_FROM_SOURCE, "jdk", *COMPRESSION),
    )
