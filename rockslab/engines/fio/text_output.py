"""Reading the report that fio prints by default, as people paste it. Its figures have three or four digits."""

import re
from collections.abc import Iterable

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


def results(lines: Iterable[str]) -> list[Json]:
    groups: list[tuple[Json, dict[str, list[Json]]]] = []
    depths: dict[str, int | None] = {}
    job = share = None
    micros = 0.0
    for line in lines:
        if "): " in line and (match := _SETUP.match(line)):
            depths[match[1]], job = real_depth(match[2], match[3]), None
        elif "groupid=" in line and (match := _JOB.match(line)):
            if job != (job := (match[1], match[2])):
                groups.append(({"benchmark": match[1], "iodepth": depths.get(match[1])}, {}))
            groups[-1][0].update({"error": int(match[3])} if int(match[3]) else {})
            share = None
        elif line.startswith("Run status group"):
            job = share = None
        elif job and (begun := _begin(line)):
            share, micros = begun[1], 0.0
            groups[-1][1].setdefault(begun[0], []).append(share)
        elif share is not None and (match := _LATENCY.match(line)):
            share["micros_per_op"] = float(match[4]) * _MICROS[match[1]]
            share["max_us"] = float(match[2]) * _FACTORS[match[3]] * _MICROS[match[1]]
        elif share is not None and (match := _PERCENTILES.match(line)):
            micros = 0.0 if match[1] else _MICROS[match[2]]
        elif share is not None and micros:
            points = {float(point): int(value) * micros for point, value in _POINT.findall(line)}
            share.update({name: points[point] for point, name in PERCENTILES.items() if point in points})
    return [
        {"benchmark": about["benchmark"], "direction": way} | summed(shares) | about
        for about, ways in groups
        for way, shares in ways.items()
        if all(shares)
    ]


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
