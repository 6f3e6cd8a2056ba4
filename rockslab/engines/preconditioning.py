"""The variable `precondition`. fio applies it to its own volumes, and to those of a RocksDB run in its baseline."""

from typing import Annotated

from rockslab.request.variables import Feature, Variable, Variables
from rockslab.values import Truth

ON_A_DRIVE = Feature("a scenario of fio, or one of RocksDB whose data is not on a tmpfs")


class PreconditionVariables(Variables):
    precondition: Annotated[
        Truth,
        Variable(
            "Bring each drive to [steady state](hardware.md#preconditioning) first. "
            "For RocksDB, the lab must have made the volume.",
            for_each_host=True,
            needs=ON_A_DRIVE,
        ),
    ] = False
