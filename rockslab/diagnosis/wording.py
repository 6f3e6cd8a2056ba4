"""A diagnosis in words, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Iterable

from rockslab.diagnosis.model import PHRASES, Diagnosis


def headline(diagnosis: Diagnosis) -> str:
    return "limiter unknown" if diagnosis.limited_by == "unknown" else f"limited by {diagnosis.phrase}"


def summary_lines(diagnosis: Diagnosis) -> list[str]:
    """What goes under the headline: the evidence, and the experiment."""
    return [*diagnosis.evidence, *([f"Try: {diagnosis.experiment}"] if diagnosis.experiment else [])]


def runner_up_line(diagnosis: Diagnosis) -> str:
    return f"Runner-up: {PHRASES[diagnosis.runner_up]}." if diagnosis.runner_up else ""


def of_repeats(diagnoses: Iterable[Diagnosis]) -> Diagnosis:
    """The diagnosis that stands for the repeats of a measurement. Repeats that name different limiters give none."""
    repeats = list(diagnoses)
    named = Counter(diagnosis.limited_by for diagnosis in repeats if diagnosis.limited_by != "unknown")
    if len(named) > 1:
        votes = ", ".join(f"{PHRASES[limiter]} in {count}" for limiter, count in named.most_common())
        return Diagnosis(
            evidence=(f"The repeats had different limiters: {votes}.",), runner_up=named.most_common()[0][0]
        )
    limiter = next(iter(named)) if 2 * named.total() >= len(repeats) > 0 else "unknown"
    return next((diagnosis for diagnosis in repeats if diagnosis.limited_by == limiter), Diagnosis())
