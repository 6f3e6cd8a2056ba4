"""The kinds of request that the driver sends. drivers/paced/operation.h is the other half of this table."""

from typing import NamedTuple


class Operation(NamedTuple):
    reads: bool
    puts: bool
    adds_key: bool = False


OPERATIONS = {
    "read": Operation(reads=True, puts=False),
    # An insert has this name under `write_percent`, as in the report that the NVMe suite reproduces.
    "write": Operation(reads=False, puts=True, adds_key=True),
    "scan": Operation(reads=True, puts=False),
    "update": Operation(reads=True, puts=True),
    "insert": Operation(reads=False, puts=True, adds_key=True),
    "rmw": Operation(reads=True, puts=True),
    "overwrite": Operation(reads=False, puts=True),
}
OF_WRITE_PERCENT = ("read", "write")
OF_MIX = tuple(name for name in OPERATIONS if name != "write")
