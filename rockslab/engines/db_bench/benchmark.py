"""What each benchmark of db_bench does. The rows are in benchmarks.tsv, where `-` means nothing."""

import re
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
    """The form of its hit count, a key of `_FORMS`."""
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
    def looks_up(self) -> bool:
        return self.finds in ("loaded", "default-family")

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


_COUNT = r"\d{1,20}"
_FOUND, _LOOKUPS = f"(?P<found>{_COUNT})", f"(?P<lookups>{_COUNT})"
# By the `hits` column of benchmarks.tsv. Of the two forms of mixgraph, the first is from 7.1 and counts seeks too.
_FORMS = {
    "found": [rf"\({_FOUND} +of +{_LOOKUPS} +found\)", rf" {_FOUND} / {_LOOKUPS} found;"],
    "fast": [rf"\({_FOUND} of {_LOOKUPS} found, issued (?P<lookups_of_absent_keys>{_COUNT}) non-exist"],
    "mixgraph": [rf", reads {_FOUND} in {_LOOKUPS} found", rf"Gets:{_LOOKUPS} Puts:\d+ Seek:\d+ of {_FOUND} in "],
    "reads": [rf"reads:{_LOOKUPS} \w+:\d+ total:\d+ (?:found|hits):{_FOUND}[ )]"],
    "gets": [rf"get:{_LOOKUPS} put:\d+ del:\d+ total:\d+ found:{_FOUND}\)"],
    "updates": [rf"updates:{_LOOKUPS} found:{_FOUND}\)"],
    "scanned": [rf"\({_FOUND} of \d+ found\)"],
    "rows": [rf"rows_scanned:{_FOUND} "],
    "size": [rf"Avg approx size={_FOUND}"],
}


def hits_in(benchmark: str, message: str) -> dict[str, int]:
    """`found`, and `lookups` where the form has it. LevelDB and forks print the usual form, and RocksJava `N / M`."""
    for form in _FORMS.get(benchmark_named(benchmark).hits, _FORMS["found"]):
        if match := re.search(form, message):
            return {name: int(count) for name, count in match.groupdict().items()}
    return {}
