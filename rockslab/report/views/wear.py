"""What the writes do to the drive: how long it lasts at the measured rate, and the state that it was in."""

from rockslab.metrics import CAPACITY_WRITTEN, DEVICE_WRITE_AMP, DRIVE_LIFE, DRIVE_WRITE_AMP, DRIVE_WRITES_PER_DAY
from rockslab.report.figures import agreed, figures_table, measured_line, namer
from rockslab.report.table import Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats
from rockslab.results.wear import AS_FOUND, DRIVE_STATE

_COLUMNS = (
    DEVICE_WRITE_AMP.headed("write amp"),
    DRIVE_WRITE_AMP,
    DRIVE_WRITES_PER_DAY,
    DRIVE_LIFE,
    CAPACITY_WRITTEN,
)
_NOTE = (
    "DWPD is the drive's capacities that it takes in a day at this rate. "
    "Capacities written are those of the whole run, up to the last repeat."
)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    valid = [measurement for measurement in measurements if measurement.valid]
    writing = [measurement for measurement in valid if DRIVE_WRITES_PER_DAY.name in measurement.metrics]
    states = {measurement.details.get(DRIVE_STATE, AS_FOUND) for measurement in valid}
    is_prepared = bool(states - {AS_FOUND, "trimmed"})
    shown = [measurement for measurement in valid if DRIVE_STATE in measurement.details] if is_prepared else writing
    name = namer(shown, "scenario")
    lines = []
    for group in repeats(shown):
        line = measured_line([name(group[0]), agreed(group, DRIVE_STATE, str)], group)
        at_the_end = {CAPACITY_WRITTEN.name: group[-1].metrics[CAPACITY_WRITTEN.name]}
        lines.append(line._replace(figures={**line.figures, **at_the_end}))
    has_life = any(DRIVE_LIFE.name in measurement.metrics for measurement in writing)
    advice = "" if has_life or not writing else "Give `endurance` in the inventory for the drive's life."
    table = figures_table("Wear", ["scenario", "drive was"], _COLUMNS, lines, _NOTE, advice)
    return [table._replace(is_folded=not (has_life or is_prepared))] if lines else []
