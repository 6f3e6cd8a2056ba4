"""What a run's writes do to the drives under its data: their life at the measured rate, and their state."""

from collections import Counter
from collections.abc import Mapping

from rockslab.engines.raw import RawStep, Reading, why_uncounted
from rockslab.findings import Finding
from rockslab.findings.warnings import Warn
from rockslab.metrics import CAPACITY_WRITTEN, DATABASE_BYTES, DEVICE_WRITE_AMP, DRIVE_LIFE, DRIVE_WRITES_PER_DAY
from rockslab.plan.facts import Facts
from rockslab.plan.model import Series
from rockslab.request.endurance import DAYS_IN_A_YEAR, rated_bytes
from rockslab.request.model import BASELINE
from rockslab.results.attempts import Judged

DRIVE_STATE = "drive_state"
"""The key in a measurement's `details`."""
AS_FOUND = "as found"
_SECONDS_IN_A_DAY = 86_400
# The levels above the last hold a tenth of the data.
_SHARE_THAT_FILLS_THE_LEVELS = 0.2


class Wear:
    """It follows the series of one host in the order of its plan."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._written_bytes: Counter[tuple[str, ...]] = Counter()
        self._states: dict[tuple[str, ...], str] = {}

    def added_to(self, series: Series, by_step: Mapping[str, Judged]) -> dict[str, Judged]:
        place = series.places.get("data")
        sizes = [self._facts.drives.get(name, {}).get("size_bytes", 0) for name in place.drives] if place else []
        # Of any other array, the lab does not know what share of the writes each drive takes.
        if not (place and sizes and all(sizes) and (len(sizes) == 1 or place.kind == "raid0")):
            return dict(by_step)
        worn = {}
        for step, judged in by_step.items():
            if judged.raw:
                self._note(place.drives, judged.raw, judged.readings)
            if judged.raw and series.scenario != BASELINE:
                readings = [self._with_wear(reading, place.drives, sizes) for reading in judged.readings]
                judged = judged._replace(readings=readings)
            worn[step] = judged
        return worn

    def _note(self, drives: tuple[str, ...], raw: RawStep, readings: list[Reading]) -> None:
        if "shared_with" not in raw.outcome and not why_uncounted(raw.samples, "data"):
            self._written_bytes[drives] += raw.device_written_bytes or 0
        if "trim" in raw.outcome.get("conditions", {}):
            self._states[drives] = "trimmed"
        for reading in readings:
            if "steady" in reading.details and not reading.problems:
                self._states[drives] = "preconditioned" if reading.details["steady"] else "filled, not steady"

    def _with_wear(self, reading: Reading, drives: tuple[str, ...], sizes: list[int]) -> Reading:
        if not reading.metrics:
            return reading
        figures = {CAPACITY_WRITTEN.name: self._written_bytes[drives] / sum(sizes)}
        if bytes_per_day := _SECONDS_IN_A_DAY * _device_bytes_per_sec(reading.metrics):
            figures[DRIVE_WRITES_PER_DAY.name] = bytes_per_day / sum(sizes)
            if endurance := self._facts.endurance:
                # A stripe gives each drive the same writes, so the smallest wears out first.
                rated = len(sizes) * rated_bytes(endurance, min(sizes))
                figures[DRIVE_LIFE.name] = rated / bytes_per_day / DAYS_IN_A_YEAR
                reading = reading.with_findings(_doubts(reading.metrics))
        metrics = reading.metrics | {name: float(f"{value:.4g}") for name, value in figures.items()}
        return reading.but(metrics=metrics, details=reading.details | {DRIVE_STATE: self._states.get(drives, AS_FOUND)})


def _doubts(metrics: Mapping[str, float]) -> list[Finding]:
    """The search for a sustained rate has brought compaction to its steady state."""
    share = metrics["put_bytes"] / max(1, metrics.get(DATABASE_BYTES.name, 0))
    is_steady = "sustained_ops_per_sec" in metrics or share >= _SHARE_THAT_FILLS_THE_LEVELS
    return [] if is_steady else [Warn.LIFE_FROM_FEW_WRITES(share=share)]


def _device_bytes_per_sec(metrics: Mapping[str, float]) -> float:
    """The bytes include those of the drain. A writer that kept to a pace would pay for it meanwhile."""
    if not (DEVICE_WRITE_AMP.name in metrics and metrics.get("seconds")):
        return 0
    kept_a_pace = "target_ops_per_sec" in metrics and "missed_ops_per_sec" not in metrics
    pays_afterwards = "drained_ops_per_sec" in metrics and not kept_a_pace
    seconds = metrics["seconds"] + (metrics["drain_seconds"] if pays_afterwards else 0)
    return metrics[DEVICE_WRITE_AMP.name] * metrics["put_bytes"] / seconds
