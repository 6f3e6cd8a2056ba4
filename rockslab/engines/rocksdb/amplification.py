"""Write and space amplification, defined alike for RocksDB and LevelDB."""

from rockslab.engines.raw import RawStep
from rockslab.findings import Finding
from rockslab.findings.warnings import Warn

_FILESYSTEM_SLACK_BYTES = 8 << 20
# With less, the device has taken only the filesystem's journal.
_LEAST_DEVICE_RATIO = 0.01


def database_bytes(raw: RawStep) -> int:
    return sum(kind["size_bytes"] for kind in raw.outcome["stored"]["data"].values())


def ratios(put_bytes: float, table_bytes: float | None, device_bytes: float | None) -> dict[str, float]:
    """A count of 0 is no amplification: the writes were still in memory, or the device keeps no count."""
    if device_bytes and device_bytes < _LEAST_DEVICE_RATIO * put_bytes:
        device_bytes = None
    written = {"write_amp": table_bytes, "device_write_amp": device_bytes}
    return {name: round(count / put_bytes, 3) for name, count in written.items() if count}


def of_writes(raw: RawStep, put_bytes: float | None, figures: dict[str, float]) -> dict[str, float]:
    """`put_bytes` are the keys and values that the step wrote. `figures` are the engine's own."""
    if not put_bytes:
        return {}
    return {"put_bytes": put_bytes} | ratios(put_bytes, figures.get("table_written_bytes"), raw.device_written_bytes)


def of_space(raw: RawStep, live_bytes: float | None) -> dict[str, float]:
    """`live_bytes` are the keys and values that a scan would return."""
    return {"space_amp": round(database_bytes(raw) / live_bytes, 3)} if live_bytes and not raw.data_is_elsewhere else {}


def warnings(metrics: dict[str, float], with_wal: bool) -> list[Finding]:
    """A device counts the writes of every program, so its figure holds only if the engine's files explain it."""
    if "device_write_amp" not in metrics or "table_written_bytes" not in metrics:
        return []
    explained = metrics["table_written_bytes"] + with_wal * metrics["put_bytes"]
    if metrics["device_write_amp"] * metrics["put_bytes"] <= 1.25 * explained + _FILESYSTEM_SLACK_BYTES:
        return []
    return [Warn.DEVICE_SHARED()]
