"""The hit counts at the end of a result line. Each is one thread's."""

import re

from rockslab.engines.db_bench.benchmark import benchmark_named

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
