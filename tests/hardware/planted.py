"""A small tree whose compactions or whose device are held to a planted rate, and a verdict from RocksDB's own LOG."""

import re

from tests.paced.driver import Driver

LIMIT_BYTES_PER_SEC = 60_000_000
TREE = (
    "write_buffer_size=4194304;target_file_size_base=4194304;max_bytes_for_level_base=16777216;"
    "max_write_buffer_number=6;max_background_jobs=4;compression=kNoCompression;"
    "level_compaction_dynamic_level_bytes=true;"
)
SLOW_COMPACTION = f"rate_limiter_bytes_per_sec={LIMIT_BYTES_PER_SEC};"
RAISED_TRIGGERS = (
    "level0_slowdown_writes_trigger=1000;level0_stop_writes_trigger=1000;"
    "soft_pending_compaction_bytes_limit=0;hard_pending_compaction_bytes_limit=0;"
)
WRITES = {"keys": 200_000, "value_size": 1000, "key_format": "ycsb", "threads": 4, "mix": "overwrite", "drain": 0}


class Tree:
    def __init__(self, binary, folder, options):
        self._driver, self._options = Driver(binary, folder / "db"), TREE + options
        assert self._driver.run(**WRITES, options=TREE, workload=0).status == 0

    def run(self, rate, seconds):
        ran = self._driver.run(**WRITES, options=self._options, load=0, rate=rate, duration=seconds, timeout=900)
        assert ran.status == 0, ran.stderr
        return ran.output

    def holds(self, rate, seconds):
        """Not by the driver's own verdict: the rate is reached, the LOG has no stall, and the debt does not grow."""
        workload = self.run(rate, seconds).workloads[0]
        stalls = re.findall(r"(?:Stalling|Stopping) writes", (self._driver.db / "LOG").read_text())
        debts, fifth = [second.debt_bytes for second in workload.seconds], len(workload.seconds) // 5
        has_grown = sum(debts[-fifth:]) > 1.25 * sum(debts[:fifth]) and min(debts[-fifth:]) > max(debts[:2])
        means = [round(sum(debts[part * fifth : (part + 1) * fifth]) / fifth / 1e6) for part in range(5)]
        print(f"  at {rate:,.0f} ops/s: {len(stalls)} stalls, and a debt of {means} MB in its fifths", flush=True)
        return workload.finished.reached and not stalls and not has_grown
