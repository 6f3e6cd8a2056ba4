"""`rockslab tune` beside a full grid of the options that it tries, on a scenario with three planted bad options."""

import json
import sys
import time
from itertools import product

from rockslab import ROOT
from rockslab.results.repeats import summary
from tests.benchmarks import ratios, runs
from tests.lab import Lab

SCENARIO = ROOT / "tests/production/planted.yml"
PLANTED = {"compression", "write_buffer_size", "block_size"}
METRIC = "drained_ops_per_sec"
MIB = 1 << 20
MEMORY_BYTES = 24 * MIB + 4 * (128 << 10)
GRID = {
    "compression": ["kZlibCompression", "kZSTD", "kSnappyCompression", "kLZ4Compression"],
    "write_buffer_size": [128 << 10, 512 << 10, 2 * MIB],
    "block_size": [65536, 16384, 4096],
    "max_background_jobs": [2, 4],
    "max_subcompactions": [1, 2],
    "max_bytes_for_level_base": [2 * MIB, 8 * MIB],
}
PAIRS = 16


def as_option_set(point: dict[str, object]) -> str:
    """The cache gets the memory that the four memtables leave."""
    cache_bytes = MEMORY_BYTES - 4 * int(str(point["write_buffer_size"]))
    plain = "".join(f"{name}={value};" for name, value in point.items() if name != "block_size")
    return f"{plain}block_based_table_factory={{block_size={point['block_size']};block_cache={cache_bytes}}}"


def rates(lab: Lab, option_sets: list[str], repeats: int) -> dict[str, list[float]]:
    played = runs.finish(lab, runs.start(lab, SCENARIO.read_text(), option_sets=option_sets, repeats=repeats))
    found: dict[str, list[float]] = {name: [] for name in option_sets}
    for measurement in played.measurements:
        found[measurement["point"].get("option_sets", option_sets[0])].append(measurement["metrics"][METRIC])
    return found


def main() -> bool:
    with runs.warm_lab() as lab:
        rates(lab, ["none"], 1)  # It builds the driver.
        start = time.monotonic()
        own = {name: value for name, value in lab.variables.items() if value and name != "results_dir"}
        words = ["-o", lab.path / "tuned.ini", "--results-dir", lab.results_dir, "-e", json.dumps(own), "--json"]
        done = lab.cli("tune", SCENARIO, *words)
        tune_seconds = time.monotonic() - start
        print(done.stderr, flush=True)
        tuned = json.loads(done.stdout)

        start = time.monotonic()
        points = [as_option_set(dict(zip(GRID, values, strict=True))) for values in product(*GRID.values())]
        of_grid: dict[str, list[float]] = {}
        for half in (points[::2], points[1::2]):  # A sweep has at most 256 points.
            of_grid |= rates(lab, half, 1)
        grid_seconds = time.monotonic() - start
        best = max(of_grid, key=of_grid.__getitem__)

        ours = tuned["option_set"]
        fresh = rates(lab, [ours, best], PAIRS)
        original = summary(rates(lab, ["none"], 3)["none"])
    print(f"The tuner: {ours}\nThe best of {len(points)} points: {best}")
    ratio, words_for_ratio = ratios.paired(fresh[ours], fresh[best])
    best_rate = summary(fresh[best])
    share = (ratio * best_rate - original) / (best_rate - original)
    found = PLANTED & {change["option"] for change in tuned["changes"]}
    times = f"{tune_seconds / grid_seconds:.3f}× ({tune_seconds:.0f} s and {grid_seconds:.0f} s)"
    gains = f"{share:.0%} of a gain of {best_rate / original:.1f}×; its rate is {words_for_ratio}"
    met = [
        ratios.judge("planted options found", str(len(found)), "3", found == PLANTED),
        ratios.judge("the gain beside the grid's best", gains, "at least 90%", share >= 0.9),
        ratios.judge("the time beside the grid's", times, "at most 0.2×", tune_seconds <= 0.2 * grid_seconds),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
