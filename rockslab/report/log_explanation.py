"""What `rockslab explain` says of a database's LOG: as text, as JSON and as a page."""

from typing import Any

from jinja2.utils import htmlsafe_json_dumps

from rockslab import VERSION
from rockslab.diagnosis.faults import advice_for
from rockslab.diagnosis.faults.unknowns import unknowns
from rockslab.engines.rocksdb.log_summary import events
from rockslab.engines.rocksdb.log_summary.model import (
    INTERNAL_KEY_BYTES,
    ColumnFamily,
    LogSummary,
    Stalls,
)
from rockslab.engines.rocksdb.log_summary.stamps import show_stamp
from rockslab.engines.rocksdb.log_summary.tree import Tables, total
from rockslab.engines.rocksdb.stall_causes import STALL_CAUSES
from rockslab.findings import texts
from rockslab.phrases import counted, show_bytes, show_seconds
from rockslab.report.advice import ShownAdvice, advice_lines, shown_advice
from rockslab.report.table import ABSENT, Row, Table, show_table, wrapped
from rockslab.report.timelines import Lane, Values, drawn_lanes
from rockslab.templates import render_html

_MOST_FAMILIES_IN_TEXT = 8
_MOST_ADVICE_IN_TEXT = 10
_NEXT = "To prove a change, `rockslab import LOG` writes a scenario like this database, and `rockslab tune` tries it."


class LogExplanation:
    def __init__(self, log: LogSummary) -> None:
        self._log = log
        self._advice: list[ShownAdvice] = shown_advice(advice_for(log), log)
        self._unknowns = unknowns(log)
        self._families = sorted(log.families.values(), key=lambda family: (-family.created_bytes, family.name))

    def text(self) -> str:
        parts = [wrapped(" · ".join(self._context())), self._verdict()]
        for place, advised in enumerate(self._advice[:_MOST_ADVICE_IN_TEXT], start=1):
            parts.append("\n".join(advice_lines(advised, f"{place}. ")))
        if more := self._advice[_MOST_ADVICE_IN_TEXT:]:
            parts.append(f"The page has {len(more)} more.")
        table = self._table()
        if len(table.rows) > _MOST_FAMILIES_IN_TEXT:
            table = table._replace(rows=table.rows[:_MOST_FAMILIES_IN_TEXT]).with_notes(
                f"The page has all {len(table.rows)} families."
            )
        parts += [show_table(table)] if table.rows else []
        parts.append("\n".join(map(wrapped, texts(self._unknowns))))
        return "\n\n".join([*parts, *([wrapped(_NEXT)] if self._can_be_tuned() else [])])

    def plain(self) -> dict[str, Any]:
        log, busiest = self._log, self._log.busiest
        return {
            "release": log.release or None,
            "column_families": sorted(log.families),
            "first": show_stamp(log.first) if log.first else None,
            "last": show_stamp(log.last) if log.first else None,
            "seconds": round(log.last - log.first, 3) if log.first else None,
            "flushes": log.flushes,
            "compactions": log.compactions,
            "stall_lines": _stall_lines(self._families),
            "stall_share": _rounded(log.stall_share, 4),
            "write_amp": _rounded(log.write_amp(busiest), 2) if busiest else None,
            **_of_entries(total(family.flushed for family in self._families)),
            "busiest_family": busiest and busiest.name,
            "dumps": log.dumps,
            "last_dump_uptime_seconds": log.dump.uptime_seconds if log.dumps else None,
            "advice": [advised.plain() for advised in self._advice],
            "unknown": [finding.plain() for finding in self._unknowns],
            "families": {family.name: self._plain_family(family) for family in self._families},
        }

    def html(self) -> str:
        return render_html(
            "report/log.html.j2",
            context=self._context(),
            verdict=self._verdict(),
            advice=self._advice,
            timelines=_timelines(self._log),
            table=self._table(),
            unknowns=texts(self._unknowns),
            next_step=_NEXT if self._can_be_tuned() else "",
            version=VERSION,
        )

    def _can_be_tuned(self) -> bool:
        return bool(self._advice and self._log.flushes and not self._log.errors)

    def _context(self) -> list[str]:
        log = self._log
        parts = [f"RocksDB {log.release or 'of an unknown release'}"]
        if log.first:
            parts.append(f"{show_seconds(log.last - log.first)} from {show_stamp(log.first)}")
        parts += [f"{log.flushes:,} flush{'' if log.flushes == 1 else 'es'}", counted(log.compactions, "compaction")]
        if log.dump_covers_the_work and log.dump.stall_share:
            parts.append(f"writers waited for {log.dump.stall_share:.1%} of its uptime")
        return parts

    def _verdict(self) -> str:
        if count := len(self._advice):
            return "The LOG shows one fault." if count == 1 else f"The LOG shows {count} faults, the worst first."
        if not self._log.has_info_lines:
            return "This LOG cannot show whether the database is healthy."
        if not self._log.flushes:
            return "The database flushed nothing in this time, and the LOG shows nothing wrong."
        return "The LOG shows nothing wrong."

    def _table(self) -> Table:
        rows = []
        for family in self._families:
            figures = self._plain_family(family)
            if not (family.created_bytes or figures["size_bytes"]):
                continue
            cells = [
                _shown(figures["size_bytes"], show_bytes),
                f"{family.flushes.finished:,}",
                f"{family.compactions.finished:,}",
                _shown(figures["write_amp"], "{:.1f}".format),
                _shown(figures["mean_key_bytes"], "{:,.0f} B".format),
                _shown(figures["mean_value_bytes"], "{:,.0f} B".format),
                _shown(figures["deletion_share"], "{:.0%}".format),
                f"{sum(figures['stall_lines'].values()):,}",
            ]
            rows.append(Row([family.name, *cells]))
        columns = ["family", "size", "flushes", "compactions", "write amp", "key", "value", "deletes", "stalls"]
        return Table("Column families", columns, rows)

    def _plain_family(self, family: ColumnFamily) -> dict[str, Any]:
        is_sized = family.tree.counts is not None
        return {
            "size_bytes": round(family.size_bytes) if is_sized else None,
            "levels": [{"files": round(level.files), "size_bytes": round(level.file_bytes)} for level in family.levels],
            "flushes": family.flushes.finished,
            "compactions": family.compactions.finished,
            "stall_lines": _stall_lines([family]),
            "write_amp": _rounded(self._log.write_amp(family), 2),
            "space_amp": _rounded(family.space_amp, 2),
            "compression_ratio": _rounded(family.compression_ratio, 3),
            **_of_entries(family.flushed),
        }


def _shown(value: float | None, show: Any) -> str:
    return ABSENT if value is None else str(show(value))


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _stall_lines(families: list[ColumnFamily]) -> dict[str, int]:
    counts = {}
    for cause in STALL_CAUSES:
        every = [family.stalls.get(cause, Stalls()) for family in families]
        counts[f"{cause}_slowdown"] = sum(stalls.count - stalls.stops for stalls in every)
        counts[f"{cause}_stop"] = sum(stalls.stops for stalls in every)
    return counts


def _of_entries(flushed: Tables) -> dict[str, float | None]:
    """A deletion is an entry without a value."""
    if not flushed.entries:
        return dict.fromkeys(("mean_key_bytes", "mean_value_bytes", "deletion_share"))
    return {
        "mean_key_bytes": round(flushed.key_bytes / flushed.entries - INTERNAL_KEY_BYTES, 2),
        "mean_value_bytes": round(flushed.value_bytes / flushed.entries, 2),
        "deletion_share": round(flushed.deletions / flushed.entries, 4),
    }


def _timelines(log: LogSummary) -> dict[str, Any] | None:
    if not log.first or not (log.flushes or log.compactions or log.stalled_seconds):
        return None
    activity = log.activity

    def means(lane: str, factor: float = 1, most: float = float("inf")) -> Values:
        return [mean and min(most, factor * mean) for mean in activity.means(lane, log.last)]

    stalls = {lane: means(lane, 100, 100) for lane in (events.STOPPED, events.SLOWED)}
    lanes, idle = drawn_lanes(
        [
            Lane("Writes", "MiB/s", {"": means(events.WRITTEN_BYTES, 2**-20)}),
            Lane("Write stalls", "% of the time", stalls),
            Lane("Compactions", "running", {"": means(events.COMPACTIONS)}),
            Lane("Flushes", "running", {"": means(events.FLUSHES)}),
            Lane("Level 0", "files, in the family with the most", {"": activity.peaks(events.LEVEL0_FILES, log.last)}),
        ]
    )
    if not lanes:
        return None
    step = {"name": "", "lanes": lanes, "idle": idle, "width": activity.width, "first": 0, "warm_up": 0}
    step["began"] = log.first
    return {
        "steps": [step],
        "factors": [],
        "first": 0,
        "left_out": 0,
        "json": htmlsafe_json_dumps({"steps": [step]}, separators=(",", ":")),
    }
