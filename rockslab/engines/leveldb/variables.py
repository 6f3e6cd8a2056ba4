"""The variables that LevelDB applies, besides the lab's own."""

from typing import Annotated

from rockslab.engines.rocksdb.value_size import ValueSizeVariables
from rockslab.request.flags import Flags
from rockslab.request.variables import Text, Variable

RELEASE = "1.23"


class LevelDbVariables(ValueSizeVariables):
    leveldb: Annotated[
        Text,
        Variable(
            "The release of [LevelDB](suites.md#flash), or the full path of its db_bench on the hosts.",
            for_each_host=True,
            names_a_file=True,
        ),
    ] = RELEASE
    leveldb_flags: Annotated[
        Flags, Variable("Flags for every LevelDB step, such as `histogram=1`.", for_each_host=True)
    ] = {}
