"""How often `precision=2%` ends with a false verdict, and how many measurements it saves. Nothing here is timed."""

import sys

from tests.benchmarks.ratios import judge
from tests.rules.simulation import NOISES, USUAL_NOISES, ab_runs, share_of_fixed, single_runs

SIGMAS = (0.005, 0.02, 0.05)
# The last ratio is just outside the precision, where "equal within 2%" is false and most tempting.
RATIOS = (1, 0.98)


def main(trials: int) -> bool:
    met = []
    for noise in NOISES:
        cases = [ab_runs(trials, noise, sigma, ratio) for sigma in SIGMAS for ratio in RATIOS]
        cases.append(ab_runs(trials // 4, noise, 0.02, 1, scenarios=3, builds=3))
        worst = max(*(counts["false"] / trials for counts in cases[:-1]), cases[-1]["false"] / (trials // 4))
        met.append(judge(f"false verdicts, {noise}", f"{worst:.1%} in the worst case", "5%", worst <= 0.05))
        disagree = sum(counts["disagree"] for counts in cases)
        met.append(judge(f"runner and comparison disagree, {noise}", f"{disagree} runs", "none", not disagree))
        if noise == "drift":  # A single figure has no true value while its host drifts.
            continue
        worst = max(single_runs(trials, noise, sigma)["false"] for sigma in SIGMAS) / trials
        met.append(
            judge(f"figures off by more than 2%, {noise}", f"{worst:.1%} in the worst case", "5%", worst <= 0.05)
        )
        share = share_of_fixed(trials // 10, noise, USUAL_NOISES)
        met.append(judge(f"measurements beside fixed repeats, {noise}", f"{share:.2f}×", "0.5×", share <= 0.5))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(int(sys.argv[1]) if sys.argv[1:] else 1000))
