"""What a rule judges, and what it gives."""

from typing import NamedTuple

from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.log_summary.model import ColumnFamily, LogSummary, Occurrences
from rockslab.findings import Finding

_FEWEST_FLUSHES_IN_USE = 3
_FEWEST_READS_IN_USE = 10_000


class Advice(NamedTuple):
    evidence: Finding
    family: str
    """Empty if it is about the whole database."""
    first: float
    last: float
    """The times of the evidence, on the LOG's clock."""
    remedies: list[Remedy]
    """The likeliest first."""
    weight: float = 0
    """It orders the advice of one rule."""


class Subject(NamedTuple):
    """One column family."""

    log: LogSummary
    family: ColumnFamily
    known_to_be_read: bool | None

    @property
    def stands_for_the_database(self) -> bool:
        """A rule about the whole database judges only this family."""
        return self.family is (self.log.busiest or next(iter(self.log.families.values())))

    @property
    def is_read(self) -> bool | None:
        """None if nothing tells."""
        if self.known_to_be_read is None and self.log.reads >= _FEWEST_READS_IN_USE:
            return True
        return self.known_to_be_read

    @property
    def may_be_read(self) -> bool:
        """A database that shows neither reads nor writes is taken to be idle."""
        is_written = self.family.memtables.flushes.count >= _FEWEST_FLUSHES_IN_USE
        return is_written if self.is_read is None else self.is_read

    @property
    def is_universal(self) -> bool:
        return self.family.style == "kCompactionStyleUniversal"

    @property
    def is_levelled(self) -> bool:
        return self.family.style == "kCompactionStyleLevel"

    def is_on(self, option: str) -> bool:
        return self.family.options.get(option) == "true"

    def number(self, option: str, if_unknown: float = 0) -> float:
        text = self.family.options.get(option, "")
        return float(text) if text.lstrip("-").replace(".", "", 1).isdecimal() else if_unknown

    def advice(self, evidence: Finding, remedies: list[Remedy], seen: Occurrences | None = None) -> Advice:
        """Without the times at which it was seen, it is about the state at the end of the LOG."""
        first, last = (seen.first, seen.last) if seen else (self.log.last, self.log.last)
        return Advice(evidence, self.family.name, first, last, remedies)
