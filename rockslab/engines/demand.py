"""What a step asks of its host. The diagnosis needs these facts, and only the engine can read them from the flags."""

from rockslab.model import Model


class Demand(Model):
    threads: int
    """The number of measured threads."""
    writes: bool = False
    """The measured threads write."""
    has_background_work: bool = False
    """Other threads are busy too: flushes, compactions, a writer or a scanner."""
    syncs: bool = False
    rate_limit: str = ""
    """The setting that paces the measured threads, as `name=value`."""
    asked_ops_per_sec: float | None = None
    """The rate that `rate_limit` allows, where the engine knows it."""
    remedies: dict[str, dict[str, dict[str, str] | str]] = {}
    """The variables that remove a limiter, by its name or by `write-stall: CAUSE`.

    A mapping, and a text that starts with a semicolon, are added to the value that the variable has.
    """
