"""What the LOG of one of the lab's own steps shows to be wrong with its database."""

from typing import NamedTuple

from rockslab.diagnosis.faults import advice_for
from rockslab.diagnosis.faults.advice import Advice
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines import engine_named
from rockslab.engines.abilities import RecordsOptions
from rockslab.engines.rocksdb.log_summary.files import log_of_step
from rockslab.engines.rocksdb.log_summary.model import LogSummary
from rockslab.results.model import Measurement, Results

_OF_READS = ("hit_rate", "read_mb_per_sec", "absents_per_sec")


class LoggedFaults(NamedTuple):
    log: LogSummary
    advice: list[Advice]

    @property
    def remedies(self) -> list[Remedy]:
        return [remedy for advice in self.advice for remedy in advice.remedies]


def reads_data(measurement: Measurement) -> bool:
    return any(measurement.metrics.get(name) for name in _OF_READS) or measurement.benchmark.startswith(
        ("read", "seek")
    )


def logged_faults(results: Results, measurement: Measurement) -> LoggedFaults | None:
    """None if the step left no LOG of RocksDB's that can be read."""
    if not (results.path and measurement.raw and isinstance(engine_named(measurement.engine), RecordsOptions)):
        return None
    log = log_of_step(results.path / measurement.raw)
    return LoggedFaults(log, advice_for(log, reads_data(measurement))) if log else None
