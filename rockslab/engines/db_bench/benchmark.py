"""What each benchmark of db_bench does. The rows are in benchmarks.tsv, where `-` means nothing."""

from functools import cache
from typing import Literal

from rockslab.engines.db_bench.program import table
from rockslab.model import Model


class Benchmark(Model):
    benchmark: str
    first: str = ""
    last: str = ""
    """The oldest and the newest release that have it."""
    result: Literal["rate", "time", "-"] = "rate"
    """A `time` is the result of one long operation, whose ops/s means nothing."""
    needs: Literal["data", "memtable", "erases", "-"] = "-"
    """`erases` begins by deleting the database. `memtable` needs writes from the same process."""
    writes: Literal["each", "random", "few", "other", "own", "delete-each", "delete-random", "files", "-"] = "-"
    """The first three put one entry for each operation: of `each` key once, of `random` keys, or of a `few` keys.
    `other` adds the usual keys in another way, `own` uses other keys, and `files` changes no key."""
    threads: Literal["all", "one", "writer", "scanner", "writer-within"] = "all"
    """A `writer` or a `scanner` is one thread more than `threads`, and a `writer-within` is one of them."""
    honours_duration: bool = True
    count: Literal["reads", "writes", "deletes", "larger", "-"] = "-"
    """The flag that sets a thread's operations. `larger` is the larger of `reads` and `writes`."""
    hits: str = "-"
    """The form of its hit count, from hits.py."""
    finds: Literal["loaded", "default-family", "some", "any-hit", "none", "any", "-"] = "-"
    """The keys that it should find: all that were `loaded`, or at least those in the default column family.
    `some` must print a count above 0, and `any-hit` only if it has a count at all."""
    requires: str = "-"
    """A flag without which it prints a result for work that failed."""
    reason: str = ""

    @property
    def puts_each_operation(self) -> bool:
        return self.writes in ("each", "random", "few")

    @property
    def has_background_thread(self) -> bool:
        """It is thread 0."""
        return self.threads not in ("all", "one")


@cache
def benchmark_named(name: str) -> Benchmark:
    """A name that the table lacks is refused when a plan is made. Until then it gets the defaults."""
    return Benchmark.model_validate(
        next((row for row in table("benchmark") if row["benchmark"] == name), {"benchmark": name})
    )
