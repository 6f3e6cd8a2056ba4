"""Reading the table that RocksDB's tools/benchmark.sh writes, by its header, in each form that it has had."""

import csv
import re
import unicodedata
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
_LABELS = ("benchmark", "job_id", "githash")
_TEXTS = (*_LABELS, "date", "version", "test_date", "rocksdb_version")
_NUMBER = re.compile(r"(\d{1,20}(\.\d{0,20})?|\.\d{1,20})([eE][+-]?\d\d?)?")
# The script prints one decimal at most, so three digits after a mark are a spreadsheet's thousands.
_GROUPED = re.compile(r"[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*(?=[.,]\d\d?$|$)")
_TEST = re.compile(r"[a-z]{4}[\w.=-]*")


def _cells(line: str, separator: str | None) -> list[str]:
    cells = (
        next(csv.reader([line.rstrip("\n").replace("\0", "")], delimiter=separator), []) if separator else line.split()
    )
    return [unicodedata.normalize("NFKC", cell).strip() for cell in cells]


def _header(line: str) -> tuple[list[str], str | None] | None:
    if not re.search("(?i)ops[_/ ]sec", line):
        return None
    separator = next((sign for sign in "\t;,|" if sign in line), None)
    names = [_NAMES.get(name.lower().replace(" ", "_"), name) for name in _cells(line, separator)]
    return (names, separator) if {"ops_per_sec", "benchmark"} <= set(names) else None


def results(lines: Iterable[str]) -> Iterator[dict[str, Any]]:
    """`lines` keep their tabs. A row of a test that failed is no result."""
    header: tuple[list[str], str | None] | None = None
    for line in lines:
        if new_header := _header(line):
            header = new_header
        elif header:
            names, cells = header[0], _cells(line, header[1])
            # The last cell of a line that was cut off may be part of a number.
            whole = line.endswith("\n") or (len(cells) == len(names) and names[-1] in _LABELS)
            row = _row(names, cells if whole else cells[:-1])
            values = {name: value for name, text in row.items() if (value := _value(name, text)) is not None}
            if "ops_per_sec" in values:
                yield values


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    named = header.index("benchmark")
    places = [at for at, cell in enumerate(cells) if _TEST.fullmatch(cell)]
    if named in places:
        return {"benchmark": cells[named]} | dict(zip(header, cells, strict=False))
    # Where tabs became spaces, empty cells are gone, and only the first figure still has a sure place.
    near = [at for at in places if 1 < at < named]
    return {"benchmark": cells[near[0]], header[0]: cells[0]} if near else {}


def _value(name: str, text: str) -> float | str | None:
    grouped = _GROUPED.match(text)
    figure = (re.sub(r"\D", "", grouped[0]) + text[grouped.end() :] if grouped else text).replace(",", ".")
    if name not in _TEXTS and _NUMBER.fullmatch(figure):
        return int(figure) if figure.isdigit() else float(figure)
    return None if text in ("", "NA") or (name in _NAMES.values() and name != "benchmark") else text
