"""RocksDB and LevelDB side by side, with the published figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rockslab import metrics
from rockslab.engines import engine_named
from rockslab.engines.db_bench.metrics import ROCKSDB_WRITE_AMP, TOTALS
from rockslab.metrics import FACTOR, LATENCIES, OPS_PER_SEC, STEP_SECONDS, Metric
from rockslab.phrases import show_seconds
from rockslab.report.charts import MOST_COLOURS, Axis, Chart, ChartTrace, colour
from rockslab.report.figures import DRAIN_NOTE, SUMMARY_NOTE, Line, column, figures_table, published_label
from rockslab.report.table import Table
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figures_of, grouped, repeats

Figures = dict[str, float]

_PART_NAMES = {"fillrandom": "load", "compact": "compaction"}
_AGAINST_LEVELDB = column("against_leveldb", "× LevelDB", FACTOR)
_DRIVE_WRITE_AMP = column("drive_write_amp", "write: drive's log", FACTOR)
_SPEED = (
    STEP_SECONDS,
    OPS_PER_SEC.headed("keys/s"),
    metrics.DRAINED_OPS_PER_SEC,
    _AGAINST_LEVELDB,
    metrics.MICROS_PER_OP.headed("µs/key"),
    metrics.MB_PER_SEC,
    metrics.DATABASE_BYTES.headed("on disk"),
)
_LATENCY = (
    *(LATENCIES[rank] for rank in ("p50", "p99", "p99.9", "p99.99")),
    metrics.WRITE_SLOWDOWNS,
    metrics.WRITE_STOPS,
    metrics.STALL_SECONDS,
)
_AMPLIFICATION = (
    metrics.WRITE_AMP.headed("write: tables"),
    metrics.DEVICE_WRITE_AMP.headed("write: device"),
    _DRIVE_WRITE_AMP,
    ROCKSDB_WRITE_AMP.headed("RocksDB's W-Amp"),
    metrics.SPACE_AMP.headed("space"),
)


class _Part(NamedTuple):
    """One build's part of a scenario on one host, over its repeats."""

    repeats: list[Measurement]
    label: str
    figures: Figures
    """Empty if no repeat is valid."""
    published: Figures
    is_whole: bool
    """False for a load or a compaction that another part has together."""

    @property
    def first(self) -> Measurement:
        return self.repeats[0]

    @property
    def job(self) -> tuple[str, str]:
        return self.first.scenario, self.first.host


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    several_hosts = len({measurement.host for measurement in measurements}) > 1
    parts: list[_Part] = []
    for (_, host, build), series in grouped(measurements, lambda each: (each.scenario, each.host, each.build)).items():
        parts += _parts(f"{host} · {build}" if several_hosts else build, series)
    is_repeated = any(measurement.repeat > 1 for measurement in measurements)
    every = [_speed(parts, is_repeated), _latency(parts), _amplification(parts)]
    return [table for table in every if table.rows]


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    drawn = [each for each in measurements if each.valid and len(each.timelines.get("ops_per_sec", ())) > 1]
    several_hosts = len({measurement.host for measurement in measurements}) > 1
    every = []
    for (scenario, host), of_job in grouped(drawn, lambda each: (each.scenario, each.host)).items():
        traces = []
        for index, group in enumerate(repeats(of_job)[:MOST_COLOURS]):
            traces += [ChartTrace(repeat.timelines["ops_per_sec"], colour(index), repeat.build) for repeat in group]
        title = f"Throughput over time: {scenario}" + (f" on {host}" if several_hosts else "")
        chart = Chart(title, Axis("seconds", from_zero=True), Axis(OPS_PER_SEC.caption, from_zero=True), traces)
        note = "LevelDB reports up to 100,000 keys apart, so its line is the mean between two reports."
        every.append(chart._replace(note=note) if any(map(_is_rival, of_job)) else chart)
    return every


def _is_rival(measurement: Measurement) -> bool:
    return not engine_named(measurement.engine).measures_rocksdb


def _parts(name: str, series: list[Measurement]) -> Iterator[_Part]:
    steps = grouped(series, lambda measurement: measurement.step)
    has_total = any(_together(measurement.metrics) or _together(measurement.published) for measurement in series)
    for step, of_step in steps.items():
        for group in _outcomes(of_step):
            label = name
            if len(steps) > 1:
                label += f", {_PART_NAMES.get(group[0].benchmark, step) if has_total else step}"
            share = f" ({len(group)} of {len(of_step)})" if len(group) < len(of_step) else ""
            figures, published = figures_of(group), group[0].published
            total, published_total = _together(figures), _together(published)
            yield _Part(group, label + share, figures, {} if published_total else published, not has_total)
            if total or (published_total and not figures):
                yield _Part(group, f"{name}, together{share}", total, published_total, is_whole=True)


def _outcomes(group: list[Measurement]) -> list[list[Measurement]]:
    """The valid repeats that finished, apart from those that were cut short; or all, if none is valid."""
    valid = [measurement for measurement in group if measurement.valid]
    return list(grouped(valid, lambda measurement: "operations_done" in measurement.metrics).values()) or [group]


def _together(figures: Figures) -> Figures:
    """A compaction carries the totals, and the size that both steps left."""
    total = {part.name: figures[whole.name] for part, whole in TOTALS.items() if whole.name in figures}
    return total and total | {name: figures[name] for name in ("database_bytes", "space_amp") if name in figures}


def _table(
    title: str,
    columns: Sequence[Metric],
    parts: list[_Part],
    notes: list[str],
    shown: Callable[[Figures], Mapping[str, float | str]] = dict,
    with_invalid: bool = False,
) -> Table:
    """Each engine's lines stand together, with its published figures under them. Each scenario is named once."""

    def has_a_figure(line: Line) -> bool:
        return any(metric.name in line.figures for metric in columns)

    lines = []
    for scenario, of_scenario in grouped(parts, lambda part: part.first.scenario).items():
        of_engines: list[Line] = []
        for of_engine in grouped(of_scenario, lambda part: part.first.engine).values():
            ours = [Line([part.label], shown(part.figures), "" if part.figures else "invalid") for part in of_engine]
            ours = [line for line in ours if has_a_figure(line) or (with_invalid and not line.figures)]
            if ours:
                of_engines += [*ours, *filter(has_a_figure, _published_lines(of_engine, shown))]
        for index, line in enumerate(of_engines):
            lines.append(line._replace(labels=["" if index else scenario, *line.labels]))
    return figures_table(title, ["scenario", "engine"], columns, lines, *notes)


def _published_lines(parts: list[_Part], shown: Callable[[Figures], Mapping[str, float | str]]) -> Iterator[Line]:
    for alike in grouped(parts, lambda part: tuple(part.published.items())).values():
        is_comparable = all(repeat.comparable for part in alike for repeat in part.repeats)
        label = f"  {published_label(is_comparable)}"
        yield Line([label], shown(alike[0].published), "published", is_comparable=is_comparable)


def _speed(parts: list[_Part], is_repeated: bool) -> Table:
    notes = []
    if not all(part.is_whole for part in parts):
        notes.append(
            "Together is both programs from start to exit, with the flush between them; "
            "its MiB/s is the final size over that time, as published."
        )
    if any("operations_done" in part.figures for part in parts):
        notes.append("A step that met its time limit shows the keys at its last progress line, and no rate.")
    finished = [part for part in parts if "put_bytes" in part.figures and part.figures.get("seconds")]
    sizes = {(part.job, part.figures["put_bytes"]) for part in finished}
    if len(sizes) > len({job for job, _ in sizes}):
        notes.append("Engines that wrote different amounts are not set against each other.")
    if any("drained_ops_per_sec" in part.figures for part in parts):
        notes.append(f"{DRAIN_NOTE} The engines are compared by it.")
    if is_repeated:
        notes.append(f"{SUMMARY_NOTE} (2 of 3) says that only so many are in it.")
    compared = [_against_leveldb(part, parts) for part in parts]
    return _table("Time and throughput", _SPEED, compared, notes, _with_keys_done, with_invalid=True)


def _with_keys_done(figures: Figures) -> Mapping[str, float | str]:
    if "operations_done" not in figures:
        return figures
    done = f"{figures['operations_done']:,.0f} keys in {show_seconds(figures['seconds_to_limit'])}"
    return {**figures, STEP_SECONDS.name: done}


def _against_leveldb(part: _Part, parts: list[_Part]) -> _Part:
    """Only of whole jobs that both finished on one host, with the same bytes to write."""
    of_job = [other for other in parts if other.job == part.job]

    def put_bytes(build: str) -> list[float]:
        of_build = [other.figures for other in of_job if other.first.build == build]
        return [figures["put_bytes"] for figures in of_build if "put_bytes" in figures]

    rivals = [other for other in of_job if _is_rival(other.first)]
    if _is_rival(part.first) or not part.is_whole or len(rivals) != 1:
        return part
    ours, theirs = (
        figures.get("drained_ops_per_sec", figures.get("ops_per_sec")) for figures in (part.figures, rivals[0].figures)
    )
    if not (ours and theirs) or put_bytes(part.first.build) != put_bytes(rivals[0].first.build):
        return part
    return part._replace(figures=part.figures | {_AGAINST_LEVELDB.name: ours / theirs})


def _latency(parts: list[_Part]) -> Table:
    writing = [part for part in parts if part.first.benchmark != "compact"]
    leveldb = [part for part in writing if _is_rival(part.first) and part.figures]
    notes = ["Slowdowns and stops are counted from each engine's LOG."]
    if leveldb:
        notes.append("LevelDB logs neither its slowdowns nor how long it stalled.")
    if any("ops_per_sec" in part.figures and "p50_us" not in part.figures for part in leveldb):
        notes.append("Its published commands keep no histogram: add -e leveldb_flags=histogram=1 for percentiles.")
    return _table("Latency of a write, and stalls", _LATENCY, writing, notes)


def _amplification(parts: list[_Part]) -> Table:
    note = (
        "Write: bytes of table files made, and bytes that the device took, over the keys and values put. "
        "The device also counts LevelDB's WAL and any other program's writes. "
        "Space: size on disk over the distinct keys and their values."
    )
    shown = [part for part in parts if part.is_whole or part.first.benchmark != "compact"]
    return _table("Amplification", _AMPLIFICATION, shown, [note], _with_drive_write_amp)


def _with_drive_write_amp(figures: Figures) -> Figures:
    if figures.get("data_smart_written_bytes") and "put_bytes" in figures:
        return figures | {_DRIVE_WRITE_AMP.name: figures["data_smart_written_bytes"] / figures["put_bytes"]}
    return figures
