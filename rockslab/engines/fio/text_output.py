"""Reading the report that fio prints by default, as people paste it. Its figures have three or four digits."""

import re
from collections.abc import Iterable, Iterator

from rockslab.engines.fio.output import PERCENTILES, Json, real_depth, summed

_NUMBER = r"(\d+(?:\.\d+)?)"
_SETUP = re.compile(r"(.+?): \(g=\d+\): rw=.*ioengine=([\w-]+), iodepth=(\d+)")
_JOB = re.compile(r"(.+?): \(groupid=(\d+), jobs=\d+\): err= *(\d+)")
_RATES = re.compile(rf"(read|write|trim|mixed) ?: IOPS={_NUMBER}([kM]?), BW=\S+ \({_NUMBER}(\w*)B/s\)\(\S+/(\d+)msec\)")
_OLD_RATES = re.compile(rf"(read|write|trim) ?: io=.*, bw={_NUMBER} ?(\w*)B/s, iops={_NUMBER}(K?) ?, runt= *(\d+)msec")
_LATENCY = re.compile(rf"(?:c?lat|sync) \(([num])sec\): min=.*max= *{_NUMBER}([kKM]?) ?, avg= *{_NUMBER}")
_PERCENTILES = re.compile(r"(s?)(?:c?lat|sync) percentiles \(([num])sec\)")
_POINT = re.compile(rf"{_NUMBER}th=\[ *(\d+)\]")
_MICROS = {"n": 1e-3, "u": 1.0, "m": 1e3}
_FACTORS = {"": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


class _Job:
    """The lines of one job, or of the `numjobs` copies of one."""

    def __init__(self, name: str, group: str, iodepth: int | None) -> None:
        self.identity = (name, group)
        self._about: Json = {"benchmark": name, "iodepth": iodepth}
        self._by_direction: dict[str, list[Json]] = {}
        self._figures: Json | None = None
        self._percentile_us = 0.0
        """The unit of the percentiles that follow. 0 while none are expected."""

    def begin_copy(self, error: int) -> None:
        self._figures = None
        if error:
            self._about["error"] = error

    def read(self, line: str) -> None:
        if begun := _begin(line):
            direction, self._figures = begun
            self._percentile_us = 0.0
            self._by_direction.setdefault(direction, []).append(self._figures)
        elif self._figures is None:
            return
        elif match := _LATENCY.match(line):
            self._figures["micros_per_op"] = float(match[4]) * _MICROS[match[1]]
            self._figures["max_us"] = float(match[2]) * _FACTORS[match[3]] * _MICROS[match[1]]
        elif match := _PERCENTILES.match(line):
            self._percentile_us = 0.0 if match[1] else _MICROS[match[2]]
        elif self._percentile_us:
            for point, value in _POINT.findall(line):
                if name := PERCENTILES.get(float(point)):
                    self._figures[name] = int(value) * self._percentile_us

    def results(self) -> Iterator[Json]:
        for direction, copies in self._by_direction.items():
            if all(copies):
                yield {"benchmark": self._about["benchmark"], "direction": direction} | summed(copies) | self._about


def results(lines: Iterable[str]) -> list[Json]:
    jobs: list[_Job] = []
    depths: dict[str, int | None] = {}
    current = None
    for line in lines:
        if "): " in line and (setup := _SETUP.match(line)):
            depths[setup[1]] = real_depth(setup[2], setup[3])
            current = None
        elif "groupid=" in line and (heading := _JOB.match(line)):
            name, group, error = heading.groups()
            if not current or current.identity != (name, group):
                current = _Job(name, group, depths.get(name))
                jobs.append(current)
            current.begin_copy(int(error))
        elif line.startswith("Run status group"):
            current = None
        elif current:
            current.read(line)
    return [result for job in jobs for result in job.results()]


def _begin(line: str) -> tuple[str, Json] | None:
    if line.startswith("fsync/fdatasync"):
        return "sync", {}
    if (match := _RATES.match(line)) and match[5] in _FACTORS:
        iops, rate = float(match[2]) * _FACTORS[match[3]], float(match[4]) * _FACTORS[match[5]]
    elif (match := _OLD_RATES.match(line)) and (unit := match[3] and match[3] + "i") in _FACTORS:
        # Version 2 writes KB for KiB.
        iops, rate = float(match[4]) * _FACTORS[match[5]], float(match[2]) * _FACTORS[unit]
    else:
        return None
    return match[1], {"ops_per_sec": iops, "mb_per_sec": rate / 1e6, "seconds": int(match[6]) / 1000}
