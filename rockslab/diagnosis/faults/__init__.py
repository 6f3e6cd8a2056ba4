"""What is wrong with a database, by its LOG. The same rules judge a production LOG and the lab's own runs."""

from collections.abc import Callable
from typing import NamedTuple

from rockslab.diagnosis.faults import compaction, reading, stalls
from rockslab.diagnosis.faults.advice import Advice, Subject
from rockslab.engines.rocksdb.log_summary.model import LogSummary


class FaultRule(NamedTuple):
    judge: Callable[[Subject], list[Advice]]
    reason: str
    """For its place in the order."""


FAULT_RULES = (
    FaultRule(stalls.background_errors, "Writes may fail altogether, and no tuning helps."),
    FaultRule(stalls.stalls, "The application waits. The cause with the most time comes first."),
    FaultRule(compaction.level0_piles_up, "Every read becomes slower, without a limit."),
    FaultRule(reading.small_cache, "A lookup that misses an index reads far more than a block."),
    FaultRule(compaction.write_amplification, "It wears the drive, and is the usual cause of later stalls."),
    FaultRule(reading.tombstones, "Scans become slower, and lookups do not."),
    FaultRule(compaction.space_amplification, "It costs space, and no time."),
    FaultRule(compaction.forced_flushes, "Small files add to the compactions."),
    FaultRule(reading.missing_filter, "It matters only to lookups, which a LOG seldom shows."),
    FaultRule(reading.unbounded_index, "It costs memory, and no time."),
)


def advice_for(log: LogSummary, is_read: bool | None = None) -> list[Advice]:
    """The worst comes first. The lab knows whether its own step read the database, and a LOG seldom tells."""
    subjects = [Subject(log, family, is_read) for family in log.families.values()]
    subjects.sort(key=lambda subject: -subject.family.created_bytes)
    advice = []
    for rule in FAULT_RULES:
        of_rule = [advised for subject in subjects for advised in rule.judge(subject)]
        advice += sorted(of_rule, key=lambda advised: -advised.weight)
        if advice and stalls.is_still_failing(log):
            break
    return advice
