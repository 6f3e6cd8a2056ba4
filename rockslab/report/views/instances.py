"""Several instances at once: their total, and the slowest of them."""

from rockslab.metrics import INSTANCES, OPS_PER_SEC, SLOWEST_OPS_PER_SEC, SLOWEST_P99
from rockslab.report.figures import agreed, figures_table, measured_line, namer
from rockslab.report.table import Table
from rockslab.results.instances import SLOWEST
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import repeats

_COLUMNS = (INSTANCES, OPS_PER_SEC.headed("total ops/s"), SLOWEST_OPS_PER_SEC, SLOWEST_P99)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    several = [one for one in measurements if one.valid and SLOWEST_OPS_PER_SEC.name in one.metrics]
    name = namer(several, "scenario")
    lines = []
    for group in repeats(several):
        lines.append(measured_line([name(group[0]), agreed(group, SLOWEST, "no. {}".format)], group))
    return [figures_table("Instances", ["scenario", "slowest"], _COLUMNS, lines)] if lines else []
