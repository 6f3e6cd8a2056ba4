"""When a run with `precision` looks at its data, and the significance level that pays for those looks.

The rule that stops a run and the comparison that reports it both take their level from here. Both divide it by the
number of comparisons, and both apply Welch's test to the logarithms of the repeats, so they reach the same verdicts.
"""

from rockslab.request.settings import Settings

_ALPHA = 0.05
# Each look has about 1.6 times the repeats of the last. The counts are even, so each build has run first equally often.
_LOOKS = (4, 6, 10, 16, 26, 40, 64, 100, 160, 250, 400, 640)
_MOST_REPEATS = 40
_MOST_REPEATS_IN_A_BUDGET = 100


def most_repeats(settings: Settings) -> int:
    return settings.repeats or (_MOST_REPEATS_IN_A_BUDGET if settings.budget else _MOST_REPEATS)


def looks(repeats: int) -> tuple[int, ...]:
    """The counts of repeats after which the runner may stop."""
    return (*(count for count in _LOOKS if count < repeats), repeats)


def significance_level(settings: Settings) -> float:
    """The two-sided level for one interval of a run: 0.05, shared equally between the looks (Bonferroni)."""
    return _ALPHA / len(looks(most_repeats(settings))) if settings.precision else _ALPHA
