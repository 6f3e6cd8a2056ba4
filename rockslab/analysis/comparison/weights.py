"""How much each scenario counts in the answer: `--weight SCENARIO=NUMBER`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.errors import LabError, unknown

_LARGEST_WEIGHT = 1e9


def scenario_weights(typed: Sequence[str], scenarios: Collection[str]) -> dict[str, float]:
    """A scenario that is not named has the weight 1. Where several patterns match a scenario, the last one counts."""
    weights = dict.fromkeys(scenarios, 1.0)
    for text in typed:
        pattern, _, number = (part.strip() for part in text.rpartition("="))
        try:
            weight = float(number.removesuffix("%"))
        except ValueError:
            weight = -1
        if not (pattern and 0 <= weight <= _LARGEST_WEIGHT):
            raise LabError(
                f"--weight {text!r} is not SCENARIO=NUMBER with a number of 0 or more. "
                "Write it as in `--weight 'inmem-point-*=2'`."
            )
        matches = [name for name in scenarios if name == pattern or fnmatchcase(name.lower(), pattern.lower())]
        if not matches:
            raise unknown("scenario", pattern, scenarios)
        weights |= dict.fromkeys(matches, weight)
    if weights and not any(weights.values()):
        raise LabError("Every scenario has the weight 0. Give at least one scenario a weight above 0.")
    return weights


def shares(sample_sets: Sequence[SampleSet], weights: Mapping[str, float]) -> list[float]:
    """They add up to 1. A scenario's rankings divide its weight, so a long sweep counts no more than a single step."""
    counts = Counter(sample_set.case.scenario for sample_set in sample_sets)
    total = sum(weights[scenario] for scenario in counts)
    return [weights[found.case.scenario] / counts[found.case.scenario] / total for found in sample_sets]
