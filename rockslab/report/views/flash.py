"""RocksDB and LevelDB side by side, with the published figures."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from rockslab.engines import engine_named
from rockslab.engines.db_bench.timing import keys_in
from rockslab.phrases import show_bytes, show_seconds
from rockslab.report.figures import Chart, published_label
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.report.views.db_bench import draw_throughput
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, typical

Figures = dict[str, float]
Columns = dict[str, tuple[str, str | Callable[[float], str]]]
_TOTAL = "total_"
_PARTS = {"fillrandom": "load", "compact": "compaction"}


class Line(NamedTuple):
    """One build's part of a scenario on one host, over its repeats."""

    first: Measurement
    label: str
    figures: Figures
    """Empty if no repeat is valid."""
    published: Figures
    comparable: bool
    whole: bool = True
    """False for a load or a compaction that another line has together."""


def _time(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else show_seconds(seconds)


def _outcomes(group: list[Measurement]) -> list[list[Measurement]]:
    """The valid repeats that finished, apart from those that were cut short; or all, if none is valid."""
    valid = [measurement for measurement in group if measurement.valid]
    return list(grouped(valid, lambda measurement: "operations_done" in measurement.metrics).values()) or [group]


def _medians(group: list[Measurement]) -> Figures:
    names = dict.fromkeys(name for measurement in group for name in measurement.metrics)
    return {name: value for name in names if (value := typical(group, name)) is not None}


def _together(figures: Figures) -> Figures:
    """A compaction carries the totals, and the size that both steps left."""
    total = {name.removeprefix(_TOTAL): value for name, value in figures.items() if name.startswith(_TOTAL)}
    return total and total | {name: figures[name] for name in ("database_bytes", "space_amp") if name in figures}


def _lines(measurements: list[Measurement]) -> Iterator[Line]:
    hosts = len({measurement.host for measurement in measurements})
    for (_, host, build), series in grouped(
        measurements, lambda measurement: (measurement.scenario, measurement.host, measurement.build)
    ).items():
        name = f"{host} · {build}" if hosts > 1 else build
        steps = grouped(series, lambda measurement: measurement.step)
        has_total = any(_together(measurement.metrics) or _together(measurement.published) for measurement in series)
        for step, of_step in steps.items():
            for group in _outcomes(of_step):
                first, figures = group[0], _medians(group)
                part = f", {_PARTS.get(first.benchmark, step) if has_total else step}" if len(steps) > 1 else ""
                share = f" ({len(group)} of {len(of_step)})" if len(group) < len(of_step) else ""
                line = Line(
                    first,
                    name + part + share,
                    figures,
                    first.published,
                    all(measurement.comparable for measurement in group),
                )
                total, published = _together(figures), _together(first.published)
                yield line._replace(published={} if published else first.published, whole=not has_total)
                if total or (published and not figures):
                    yield line._replace(label=f"{name}, together{share}", figures=total, published=published)


def _rows(lines: list[Line], cells: Callable[[Figures], list[str]], with_invalid: bool = False) -> list[Row]:
    """Each engine's lines stand together, with its published figures under them."""
    rows: list[Row] = []
    for scenario, of_scenario in grouped(lines, lambda line: line.first.scenario).items():
        for of_engine in grouped(of_scenario, lambda line: line.first.engine).values():
            above = len(rows)
            for line in of_engine:
                shown = cells(line.figures)
                if line.figures and set(shown) != {ABSENT}:
                    rows.append(Row([scenario, line.label, *shown]))
                elif not line.figures and with_invalid:
                    rows.append(Row([scenario, line.label, "invalid", *shown[1:]], "invalid"))
            for same in grouped(of_engine, lambda line: tuple(line.published.items())).values():
                if len(rows) > above and set(shown := cells(same[0].published)) != {ABSENT}:
                    label = "  " + published_label(line.comparable for line in same)
                    rows.append(Row([scenario, label, *shown], "published"))
    return rows


def _table(title: str, headings: list[str], rows: list[Row], notes: list[str]) -> list[Table]:
    """Without empty columns, and with each scenario named once."""
    shown = [
        Row(["", *row.cells[1:]], row.style) if above and above.cells[0] == row.cells[0] else row
        for above, row in zip([None, *rows], rows, strict=False)
    ]
    table = Table(title, ["scenario", "engine", *headings], shown, text_columns=2)
    return [table.with_notes(*notes).without_empty_columns()] if rows else []


def _cells(columns: Columns, figures: Figures) -> list[str]:
    return [cell(figures.get(metric), form) for metric, (_, form) in columns.items()]


def _headings(columns: Columns) -> list[str]:
    return [heading for heading, _ in columns.values()]


_SPEED: Columns = {
    "ops_per_sec": ("keys/s", ",.0f"),
    "against_leveldb": ("× LevelDB", ",.2f"),
    "micros_per_op": ("µs/key", ",.3f"),
    "mb_per_sec": ("MiB/s", ",.1f"),
    "database_bytes": ("on disk", show_bytes),
}
_LATENCY: Columns = {
    **{f"p{rank.replace('.', '_')}_us": (f"p{rank} µs", ",.1f") for rank in ("50", "99", "99.9", "99.99")},
    "write_slowdowns": ("slowdowns", ",.0f"),
    "write_stops": ("stops", ",.0f"),
    "stall_seconds": ("stalled", _time),
}
_AMPLIFICATION: Columns = {
    "write_amp": ("write: tables", ",.2f"),
    "device_write_amp": ("write: device", ",.2f"),
    "drive_write_amp": ("write: drive's log", ",.2f"),
    "rocksdb_write_amp": ("RocksDB's W-Amp", ",.1f"),
    "space_amp": ("space", ",.2f"),
}


def _speed_cells(figures: Figures) -> list[str]:
    if "operations_done" in figures:
        return [keys_in(figures["operations_done"], figures["seconds_to_limit"]), *_cells(_SPEED, figures)]
    return [cell(figures.get("seconds"), _time), *_cells(_SPEED, figures)]


def _against_leveldb(line: Line, lines: list[Line]) -> Line:
    """Only of whole jobs that both finished on one host, with the same bytes to write."""

    def put_bytes(line: Line) -> list[float]:
        same = [other for other in lines if _job(other) == _job(line) and other.first.build == line.first.build]
        return [other.figures["put_bytes"] for other in same if "put_bytes" in other.figures]

    rivals = [other for other in lines if _job(other) == _job(line) and _is_rival(other.first)]
    if _is_rival(line.first) or not line.whole or len(rivals) != 1 or put_bytes(line) != put_bytes(rivals[0]):
        return line
    ours, theirs = line.figures.get("ops_per_sec"), rivals[0].figures.get("ops_per_sec")
    return line._replace(figures=line.figures | {"against_leveldb": ours / theirs}) if ours and theirs else line


def _is_rival(measurement: Measurement) -> bool:
    return not engine_named(measurement.engine).measures_rocksdb


def _job(line: Line) -> tuple[str, str]:
    return line.first.scenario, line.first.host


def _speed(lines: list[Line], repeated: bool) -> list[Table]:
    notes = []
    if not all(line.whole for line in lines):
        notes.append(
            "Together is both programs from start to exit, with the flush between them; "
            "its MiB/s is the final size over that time, as published."
        )
    if any("operations_done" in line.figures for line in lines):
        notes.append("A step that met its time limit shows the keys at its last progress line, and no rate.")
    sizes = [
        (_job(line), line.figures["put_bytes"])
        for line in lines
        if "put_bytes" in line.figures and line.figures.get("seconds")
    ]
    if len(set(sizes)) > len(dict(sizes)):
        notes.append("Engines that wrote different amounts are not set against each other.")
    if repeated:
        notes.append("Each figure is the median of the valid repeats; (2 of 3) says that only so many are in it.")
    rows = _rows([_against_leveldb(line, lines) for line in lines], _speed_cells, with_invalid=True)
    return _table("Time and throughput", ["time", *_headings(_SPEED)], rows, notes)


def _latency(lines: list[Line]) -> list[Table]:
    writing = [line for line in lines if line.first.benchmark != "compact"]
    notes = ["Slowdowns and stops are counted from each engine's LOG."]
    if leveldb := [line for line in writing if _is_rival(line.first) and line.figures]:
        notes.append("LevelDB logs neither its slowdowns nor how long it stalled.")
    if any("ops_per_sec" in line.figures and "p50_us" not in line.figures for line in leveldb):
        notes.append("Its published commands keep no histogram: add -e leveldb_flags=histogram=1 for percentiles.")
    rows = _rows(writing, partial(_cells, _LATENCY))
    return _table("Latency of a write, and stalls", _headings(_LATENCY), rows, notes)


def _amplification_cells(figures: Figures) -> list[str]:
    if figures.get("data_smart_written_bytes") and "put_bytes" in figures:
        figures = figures | {"drive_write_amp": figures["data_smart_written_bytes"] / figures["put_bytes"]}
    return _cells(_AMPLIFICATION, figures)


def _amplification(lines: list[Line]) -> list[Table]:
    notes = [
        "Write: bytes of table files made, and bytes that the device took, over the keys and values put. "
        "The device also counts LevelDB's WAL and any other program's writes. "
        "Space: size on disk over the distinct keys and their values."
    ]
    shown = [line for line in lines if line.whole or line.first.benchmark != "compact"]
    rows = _rows(shown, _amplification_cells)
    return _table("Amplification", _headings(_AMPLIFICATION), rows, notes)


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    lines = list(_lines(measurements))
    return [
        *_speed(lines, any(measurement.repeat > 1 for measurement in measurements)),
        *_latency(lines),
        *_amplification(lines),
    ]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    drawn = [
        measurement
        for measurement in measurements
        if measurement.valid and len(measurement.timelines.get("ops_per_sec", ())) > 1
    ]
    hosts = len({measurement.host for measurement in measurements})
    note = "LevelDB reports up to 100,000 keys apart, so its line is the mean between two reports."
    return [
        Chart(
            f"Throughput over time: {scenario}" + (f" on {host}" if hosts > 1 else ""),
            partial(draw_throughput, group, lambda measurement: measurement.build),
            note if any(_is_rival(measurement) for measurement in group) else "",
        )
        for (scenario, host), group in grouped(
            drawn, lambda measurement: (measurement.scenario, measurement.host)
        ).items()
    ]
