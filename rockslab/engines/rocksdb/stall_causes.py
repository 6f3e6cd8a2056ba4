"""Why RocksDB holds writes up."""

from typing import Literal, NamedTuple

StallCause = Literal["memtables", "level0", "pending_bytes"]


class Wording(NamedTuple):
    in_a_log: str
    in_a_report: str


STALL_CAUSES: dict[StallCause, Wording] = {
    "memtables": Wording("immutable memtables", "memtables were waiting for a flush"),
    "level0": Wording("level-0 files", "level 0 had too many files"),
    "pending_bytes": Wording("pending compaction bytes", "too many bytes were waiting for compaction"),
}


def cause_of_stall(line: str) -> StallCause | None:
    for cause, wording in STALL_CAUSES.items():
        if wording.in_a_log in line:
            return cause
    return None
