"""What the drives' own logs say of each step, whichever engine ran it."""

from typing import Any

from rockslab.phrases import show_bytes, show_seconds
from rockslab.report.figures import Chart, namer
from rockslab.report.table import ABSENT, Row, Table, cell
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped

_COLUMNS = ("step", "drive", "holds", "written", "read", "°C", "throttled", "errors")
_NOTE = (
    "From each drive's SMART or NVMe log. The figures cover the whole step and all programs. "
    "– means that the log has no such figure."
)


def _cells(figures: dict[str, Any]) -> list[str]:
    start, end = figures.get("start_temperature_celsius"), figures.get("temperature_celsius")
    events = figures.get("throttle_events")
    return [
        cell(figures.get("written_bytes"), show_bytes),
        cell(figures.get("read_bytes"), show_bytes),
        ABSENT if start is None else f"{start:.0f} → {end:.0f}",
        cell(figures.get("throttled_seconds"), show_seconds) + (f" ({events:,.0f}×)" if events else ""),
        cell(figures.get("errors")),
    ]


def tables(measurements: list[Measurement], results: Results) -> list[Table]:
    logged = [measurement for measurement in measurements if measurement.details.get("drive_logs")]
    # The readings of one step share its log.
    steps = [
        group[0].but(benchmark="")
        for group in grouped(logged, lambda measurement: (measurement.host, measurement.raw)).values()
    ]
    name, repeated, fleet = (
        namer(steps, "scenario", "step"),
        any(measurement.repeat > 1 for measurement in steps),
        len(results.hosts) > 1,
    )
    rows, silent = [], []
    for measurement in steps:
        for log in measurement.details["drive_logs"]:
            if log["absent"]:
                silent.append(
                    f"No log from {log['drive']}{(f' of {measurement.host}' if fleet else '')}: {log['absent']}."
                )
            else:
                words = [
                    name(measurement) + (f" #{measurement.repeat}" if repeated else ""),
                    log["drive"],
                    ", ".join(log["roles"]),
                ]
                rows.append(Row([*words, *_cells(log["figures"])], "" if measurement.valid else "invalid"))
    note = " ".join([*([_NOTE] if rows else []), *dict.fromkeys(silent)])
    table = Table("What the drives logged", _COLUMNS if rows else (), rows, note, text_columns=3, in_terminal=False)
    return [table] if steps else []


def charts(measurements: list[Measurement], results: Results) -> list[Chart]:
    return []
