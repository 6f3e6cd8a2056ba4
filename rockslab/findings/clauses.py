"""Clauses: advice and details that several findings share, or that a finding has only in some cases."""

from math import ceil

from rockslab.findings import Code, Finding, FindingKind


class Clause(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "clause"

    # What to do about a step that was too short.
    LONGER_DURATION = "Make `duration` {factor:,} times as long."
    MORE_KEYS = "More `keys` make the step longer."
    LONGER_TRACE = "Record a longer trace."
    LONGER_THAN_BASELINE = "`ansible-playbook rockslab.lab.qualify -e size=fit` measures the drive for longer."
    DURATION_AUTO = "Set duration=auto to run until it is steady."

    # What to do about a paced run whose response times say little.
    SET_A_RATE = "To include it, set `rate` or `p99_limit`."
    CURVE_HAS_QUEUEING = "The load curve includes it."
    SET_A_LIMIT = "set p99_limit"
    READ_THE_CURVE = "read the load curve"

    # Why a step has too much of its data in memory to judge its drive.
    LITTLE_DATA = "the program alone takes more memory than its share, and could cache most of the data. Raise `keys`."
    LARGE_BLOCK_CACHE = "its block cache holds most of the data. Raise `keys`, or make the cache smaller."
    OWN_CACHE = "the lab cannot keep {fstype} from holding the data in memory. Name another filesystem as data_dir."
    NO_CGROUP = (
        "the lab may not limit memory on this host, and the step cannot bypass the page cache. Run it with root."
    )

    CHECK_THE_LOAD = "Check use_existing_db, and that key_size, num and the seed fit the load."
    LAST_OUTPUT = "Its last output: {output}"


def longer_duration(factor: float) -> Finding:
    """The advice for a step that was too short by this factor."""
    return Clause.LONGER_DURATION(factor=max(2, ceil(factor)))
