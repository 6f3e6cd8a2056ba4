"""What a step of the paced driver asks of its host."""

from rockslab.engines.demand import Demand
from rockslab.engines.paced.flags import Flags

_NO_STALLS = (
    ";level0_slowdown_writes_trigger=1000;level0_stop_writes_trigger=1000;max_write_buffer_number=16;"
    "soft_pending_compaction_bytes_limit=0;hard_pending_compaction_bytes_limit=0"
)


def of_flags(given: dict[str, str]) -> Demand:
    flags = Flags.read({name: given[name] for name in given.keys() & Flags.model_fields}, "The paced driver's flags")
    writes = flags.written_share > 0
    return Demand(
        threads=flags.threads,
        writes=writes,
        has_background_work=writes,
        rate_limit=f"rate={flags.rate}" if flags.rate else "",
        asked_ops_per_sec=flags.rate or None,
        remedies={"rate-limit": {"rate": "0"}, "write-stall": {"rocksdb_options": _NO_STALLS}},
    )
