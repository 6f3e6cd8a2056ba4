"""The driver is linked with the RocksDB build that db_bench comes from."""

from rockslab.build.pin import Pin, known_release
from rockslab.build.recipe import Recipe, rocksdb_recipe
from rockslab.errors import LabError, Unsupported

_OLDEST = (6, 0)
_WITH_THE_SYSTEMS_ROCKSDB = ("g++", "awk", "librocksdb", "gflags", "jemalloc", "zlib")


def driver_recipe(pin: Pin) -> Recipe:
    if pin.kind == "binary":
        raise LabError(
            f"rocksdb={pin.path} is a db_bench, but the paced driver needs a library to link with. "
            "Give a release, a commit or `system`."
        )
    if (release := known_release(pin.commit)) and release.version < _OLDEST:
        raise Unsupported(
            f"The paced driver needs RocksDB 6.0 or later, not {pin.label}. Give a release such as 7.8.3."
        )
    recipe = Recipe(name="paced", title=f"paced driver with RocksDB {pin.label}", files=("drivers/paced",))
    if pin.kind == "system":
        return recipe.but(requires=_WITH_THE_SYSTEMS_ROCKSDB)
    return recipe.but(needs=(rocksdb_recipe(pin),))
