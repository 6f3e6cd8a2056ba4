"""The metrics that only JMH gives."""

from rockslab.metrics import COST, COUNT, SPEED, Topic, declare, per_second

KEYS_PER_SEC = declare(
    "keys_per_sec", "", per_second("keys"), SPEED, meaning="RocksJava's calls, times the keys in a batch."
)
ALLOCATED_BYTES_PER_OP = declare(
    "allocated_bytes_per_op", "bytes allocated for each call", COUNT, COST, heading="B/call", topic=Topic.COSTS
)
