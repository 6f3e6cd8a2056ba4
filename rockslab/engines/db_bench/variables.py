"""The variables that db_bench applies, besides the lab's own."""

from typing import Annotated

from rockslab.engines.preconditioning import PreconditionVariables
from rockslab.engines.rocksdb.user_options import OptionsVariables
from rockslab.engines.rocksdb.value_size import ValueSizeVariables
from rockslab.request.variables import Feature, Text, Variable

REPLAY = Feature("a step that replays a trace, as in the scenario `replay`")


class DbBenchVariables(OptionsVariables, ValueSizeVariables, PreconditionVariables):
    trace: Annotated[
        Text,
        Variable(
            "[A RocksDB trace](workloads.md#a-trace) on the control node.",
            for_each_host=True,
            needs=REPLAY,
            ansible_type="path",
            names_a_file=True,
        ),
    ] = ""
    trace_db: Annotated[
        Text,
        Variable(
            "A database on each host. The trace is replayed on a copy of it, and nothing is loaded.",
            for_each_host=True,
            needs=REPLAY,
            ansible_type="path",
            names_a_file=True,
        ),
    ] = ""
