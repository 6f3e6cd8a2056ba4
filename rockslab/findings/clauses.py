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
    LONGER_THAN_BASELINE = "`ansible-playbook playbooks/qualify.yml -e size=fit` measures the drive for longer."
    DURATION_AUTO = "Set duration=auto to run until it is steady."

    CHECK_THE_LOAD = "Check use_existing_db, and that key_size, num and the seed fit the load."
    LAST_OUTPUT = "Its last output: {output}"


def longer_duration(factor: float) -> Finding:
    """The advice for a step that was too short by this factor."""
    return Clause.LONGER_DURATION(factor=max(2, ceil(factor)))
