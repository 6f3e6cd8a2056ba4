"""Steps that a release cannot run. They are skipped, and no other work takes their place."""

from collections.abc import Callable
from typing import NamedTuple

from rockslab.build.releases import Version
from rockslab.engines.db_bench.program import Program, span
from rockslab.engines.db_bench.translate import ABSENT
from rockslab.engines.db_bench.workload import Workload
from rockslab.findings import Finding
from rockslab.findings.notes import Skipped


class Unable(NamedTuple):
    """Releases from `since` and before `until` accept such a step, and then do not do its work."""

    since: Version
    until: Version
    when: Callable[[Workload], object]
    reason: str
    assertions: bool | None = None
    """Set if only the builds with assertions are concerned, or only those without."""

    def applies(self, load: Workload, program: Program) -> bool:
        is_such_a_build = self.assertions in (None, program.assertions)
        return self.since <= program.version < self.until and is_such_a_build and bool(self.when(load))


def _transacts(load: Workload, flag: str) -> bool:
    return "randomtransaction" in load.measured and bool(load.number(flag))


def _paces_few_writes(load: Workload) -> bool:
    """db_bench asks its limiter for 100 writes at once, and the limiter grants a tenth of the rate at a time."""
    lowest_rate = float(load.flags.get("sine_d", 1)) - abs(float(load.flags.get("sine_a", 1)))
    return load.is_set("sine_mix_rate") and 0 < lowest_rate * float(load.flags.get("mix_put_ratio", 0)) < 1000


_NOT_FIXED = (1000,)
_CRASHES = "crashes in randomtransaction on a transaction database. With flags=transaction_db=0 it runs write batches"
_NO_IO_URING = "has no io_uring, so async_io=1 would do nothing. The lab's own builds have it from 6.7 on"
UNABLE = (
    Unable(
        (0,),
        (3, 0),
        lambda load: load.number("use_plain_table") and any("seek" in name or "scan" in name for name in load.measured),
        "cannot seek in PlainTable files, so it would find only the keys in the memtable. 3.0 and later can",
    ),
    Unable(
        (0,),
        (2, 8),
        lambda load: load.number("use_plain_table") or load.number("keys_per_prefix"),
        "has neither PlainTable nor keys_per_prefix. 2.8 and later have them",
    ),
    Unable(
        (3, 0),
        (3, 5),
        lambda load: "multireadrandom" in load.measured,
        "counts no operations in multireadrandom, so its ops/s would mean nothing. 3.5 and later do",
    ),
    Unable(
        (6, 0),
        (6, 26),
        lambda load: "mixgraph" in load.measured and "keyrange_num" in load.flags and "sine_d" not in load.flags,
        "always paces mixgraph by the sine flags, and this step sets none. 6.26 and later run it at full speed",
    ),
    Unable(
        (0,),
        (4, 13),
        lambda load: "[" in load.flags.get("benchmarks", ""),
        "has no repeats or warm-ups such as [X3]. 4.13 and later have them",
    ),
    # Both were seen in 7.8.3, 9.10.0 and 11.8.1, and in the source of 6.2 and 6.7.
    Unable((6, 2), _NOT_FIXED, lambda load: _transacts(load, "optimistic_transaction_db"), _CRASHES),
    # db_bench names its transactions inside an assert(), and cannot prepare one that has no name.
    Unable((6, 2), _NOT_FIXED, lambda load: _transacts(load, "transaction_db"), _CRASHES, assertions=False),
    # With assertions, the commit of a prepared transaction now and then fails one of them. Seen in 7.8.3.
    Unable(
        (6, 2),
        _NOT_FIXED,
        lambda load: _transacts(load, "transaction_db") and load.number("enable_pipelined_write"),
        "may abort in randomtransaction when writes are pipelined. With flags=enable_pipelined_write=0 it runs",
    ),
    # Seen in 7.8.3.
    Unable(
        (6, 6),
        _NOT_FIXED,
        _paces_few_writes,
        "has assertions, and one of them fails in a mixgraph of under 1,000 writes/s. The lab's own builds run it",
        assertions=True,
    ),
)


def why_unable(load: Workload, program: Program) -> Finding | None:
    """None if the program can run the step, or if it is not yet known which release the program is."""
    if not program.certain:
        return None
    for rule in UNABLE:
        if rule.applies(load, program):
            return Skipped.RELEASE_UNABLE(program=program.name, why=rule.reason)
    if program.lacks_io_uring and load.is_set("async_io"):
        return Skipped.RELEASE_UNABLE(program=program.name, why=_NO_IO_URING)
    translated = {rule.flag for rule in ABSENT}
    missing = [("benchmark", name) for name in load.benchmarks if name not in program.benchmarks]
    missing += [("flag", name) for name in load.flags if name not in program.flags and name not in translated]
    for kind, name in missing:
        if releases := span(kind, name):
            return Skipped.RELEASE_LACKS(program=program.name, flag_or_benchmark=kind, name=name, releases=releases)
    return None
