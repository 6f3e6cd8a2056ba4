"""Reading the table that RocksDB's tools/benchmark.sh writes, by its header, in each form that it has had."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

_NAMES = {
    name: ours
    for ours, names in {
        "ops_per_sec": ("ops_sec", "ops/sec"),
        "mb_per_sec": ("mb_sec", "mb/sec"),
        "micros_per_op": ("usec_op", "usec/op"),
        "p50_us": ("p50", "percentile_50"),
        "p75_us": ("p75", "percentile_75"),
        "p99_us": ("p99", "percentile_99"),
        "p99_9_us": ("p99.9", "percentile_99.9"),
        "p99_99_us": ("p99.99", "percentile_99.99"),
        "max_us": ("pmax",),
        "benchmark": ("test", "test_name"),
    }.items()
    for name in names
}
_TEXTS = ("benchmark", "date", "version", "job_id", "githash", "test_date", "rocksdb_version")
_NUMBER = re.compile(r"\d{1,20}(\.\d{0,20})?|\.\d{1,20}")
_TEST = re.compile(r"[a-z]{4}[\w.]*")


def _cells(line: str, separator: str | None) -> list[str]:
    return [cell.strip(' "') for cell in line.rstrip("\n").split(separator)]


def results(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`lines` keep their tabs. A row counts only if it reaches the test's name, which follows all its figures."""
    header: list[str] = []
    separator = None
    for line in lines:
        if line.lstrip('"').lower().startswith(("ops_sec", "ops/sec")):
            separator = next((sign for sign in "\t;,|" if sign in line), None)
            header = [_NAMES.get(name.lower(), name) for name in _cells(line, separator)]
        elif "benchmark" in header and (row := _row(header, _cells(line, separator), line.endswith("\n"))):
            yield {name: value for name, text in row.items() if (value := _value(name, text, separator)) is not None}


def _row(header: list[str], cells: list[str], whole: bool) -> dict[str, str] | None:
    named = header.index("benchmark")
    place = next((at for at, cell in enumerate(cells) if _TEST.fullmatch(cell) and at > 1), None)
    if place is None or not _NUMBER.fullmatch(cells[0]) or (not whole and place == len(cells) - 1 < len(header) - 1):
        return None
    if place != named:
        # Where tabs became spaces, empty cells are gone, and only the first figure still has a sure place.
        return {"benchmark": cells[place], header[0]: cells[0]}
    return {"benchmark": cells[place]} | dict(zip(header, cells if whole else cells[: named + 1], strict=False))


def _value(name: str, text: str, separator: str | None) -> float | str | None:
    figure = text.replace(",", ".") if separator == ";" else text
    if name not in _TEXTS and _NUMBER.fullmatch(figure):
        return float(figure) if "." in figure else int(figure)
    return None if text in ("", "NA") or (name in _NAMES.values() and name != "benchmark") else text
