"""Where a step's data really was, by the reads of its device, against where the plan meant it to be."""

from rockslab.diagnosis.stretch import Stretch
from rockslab.engines.raw import DATA_IS, RawStep, Reading, why_uncounted
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.warnings import Warn
from rockslab.metrics import READS_PER_LOOKUP

DATA_SEEN = "data_seen"
"""The key in a measurement's `details`."""
IN_MEMORY, MIXED, ON_DISK = "in-memory", "mixed", "on-disk"
# With 70% of the data in memory, 30% of uniform lookups reach the drive. Skewed ones find more in memory.
_FEWEST_READS_PER_LOOKUP = {ON_DISK: 0.2, MIXED: 0.002, IN_MEMORY: 0.0}
_PAGE_BYTES = 4096


def judged(raw: RawStep, reading: Reading, is_on_tmpfs: bool) -> Reading:
    limit = raw.outcome.get("conditions", {}).get("memory_limit", {})
    findings = [Warn.MEMORY_NOT_LIMITED(why=why)] if (why := limit.get("unavailable")) else []
    claim, metrics, deviations = raw.command.expect.get(DATA_IS), dict(reading.metrics), reading.deviations
    per_lookup = 0.0 if is_on_tmpfs and reading.lookups_per_sec else _reads_per_lookup(raw, reading)
    details: dict[str, object] = {"memory_limit_bytes": limit["bytes"]} if "bytes" in limit else {}
    if per_lookup is not None:
        metrics[READS_PER_LOOKUP.name] = per_lookup
        seen = next(place for place, fewest in _FEWEST_READS_PER_LOOKUP.items() if per_lookup >= fewest)
        details |= {DATA_SEEN: seen, "data_claimed": claim}
        if claim and (warning := _against(claim, seen, per_lookup)):
            findings.append(warning)
            because = Because.DATA_ELSEWHERE(reads_per_lookup=per_lookup)
            deviations += (Deviation.of("where the data was", claim, seen, because),)
    return reading.with_findings(findings).but(
        metrics=metrics, details=reading.details | details, deviations=deviations
    )


def _against(claim: str, seen: str, per_lookup: float) -> Finding | None:
    if claim == IN_MEMORY:
        return None if seen == IN_MEMORY else Warn.NOT_IN_MEMORY(reads_per_lookup=per_lookup)
    fewest = _FEWEST_READS_PER_LOOKUP[claim]
    return None if per_lookup >= fewest else Warn.NOT_ON_DISK(reads_per_lookup=per_lookup, least=fewest)


def _reads_per_lookup(raw: RawStep, reading: Reading) -> float | None:
    """None for a step without lookups, and where nothing counted its reads."""
    if READS_PER_LOOKUP.name in reading.metrics:
        return reading.metrics[READS_PER_LOOKUP.name]
    if not (reading.lookups_per_sec and reading.window and raw.samples) or raw.data_is_elsewhere:
        return None
    seconds = max(1e-3, reading.window[1] - reading.window[0])
    if stretch := Stretch.of(raw, reading.window):
        reads_per_sec = stretch.reads_per_sec
        if reads_per_sec is None and (read_bytes_per_sec := stretch.rate("process_read_bytes")) is not None:
            reads_per_sec = read_bytes_per_sec / _PAGE_BYTES
    else:  # The measurement fell between two samples, so the whole step stands for it.
        whole = Stretch(raw.samples[0], raw.samples[-1], not why_uncounted(raw.samples, "data"))
        reads = whole.reads_per_sec if whole.seconds else None
        reads_per_sec = reads and reads * whole.seconds / seconds
    return None if reads_per_sec is None else round(reads_per_sec / reading.lookups_per_sec, 4)
