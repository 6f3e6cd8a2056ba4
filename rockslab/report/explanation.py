"""What `rockslab explain` prints: each measurement's limiter and costs, and why its variants differ."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import Any, NamedTuple

from rockslab.diagnosis import wording
from rockslab.diagnosis.costs import LABELS
from rockslab.diagnosis.differences import why_they_differ
from rockslab.diagnosis.model import Diagnosis
from rockslab.report.figures import namer
from rockslab.report.table import printable, wrapped
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import grouped, repeats

_STATISTICS_PREFIX = "rocksdb_"
_IDENTITY = {"host", "scenario", "step", "benchmark", "engine", "rocksdb", "parameters"}


class ExplainedRepeats(NamedTuple):
    """The repeats of one measurement."""

    name: str
    first: Measurement
    problems: tuple[str, ...]
    """They are given only if no repeat is valid."""
    diagnosis: Diagnosis
    metrics: dict[str, float]
    """The medians of the valid repeats."""

    @property
    def costs(self) -> dict[str, float]:
        return {
            name: value for name, value in self.metrics.items() if name.endswith("_per_op") and name != "micros_per_op"
        }

    @property
    def statistics(self) -> dict[str, float]:
        return {name: value for name, value in self.metrics.items() if name.startswith(_STATISTICS_PREFIX)}


class CostDifference(NamedTuple):
    """Two measurements of one step, on different hosts or builds, or with different settings."""

    base: str
    other: str
    ratio: float
    reasons: list[str]


def _explained(group: list[Measurement], name: Callable[[Measurement], str]) -> ExplainedRepeats:
    valid = [measurement for measurement in group if measurement.valid]
    shared = [
        metric for metric in (valid[0].metrics if valid else ()) if all(metric in found.metrics for found in valid)
    ]
    return ExplainedRepeats(
        name=name(group[0]),
        first=group[0],
        problems=() if valid else group[0].problems,
        diagnosis=wording.of_repeats(measurement.diagnosis for measurement in valid),
        metrics={metric: median(found.metrics[metric] for found in valid) for metric in shared},
    )


def explain(results: Results) -> list[ExplainedRepeats]:
    name = namer(results.measurements, "scenario")
    return [_explained(group, name) for group in repeats(results.measurements)]


def contrasts(explained: list[ExplainedRepeats]) -> Iterator[CostDifference]:
    """Each variant of a step is compared with the first."""
    rated = [found for found in explained if found.metrics.get("ops_per_sec")]
    steps = grouped(rated, lambda found: (found.first.scenario, found.first.step, found.first.benchmark))
    for base, *others in steps.values():
        for other in others:
            if reasons := why_they_differ(base.metrics, other.metrics):
                yield CostDifference(
                    base.name, other.name, other.metrics["ops_per_sec"] / base.metrics["ops_per_sec"], reasons
                )


def explanation_as_json(results: Results) -> dict[str, Any]:
    explained = explain(results)
    measurements = [
        found.first.model_dump(mode="json", include=_IDENTITY)
        | {"problems": found.problems, "ops_per_sec": found.metrics.get("ops_per_sec")}
        | found.diagnosis.plain()
        | {"costs": found.costs, "statistics": found.statistics}
        for found in explained
    ]
    differences = [contrast._asdict() for contrast in contrasts(explained)]
    return {"run": results.run.id, "measurements": measurements, "differences": differences}


def show_explanation(results: Results) -> str:
    explained = explain(results)
    parts = ["\n".join(_lines(found)) for found in explained] or [f"{results.run.id} has no measurements."]
    if differences := [_difference(contrast) for contrast in contrasts(explained)]:
        parts += ["Why they differ (`rockslab compare` says whether a difference is more than noise)", *differences]
    return "\n\n".join([*parts, *(wrapped(f"Warning: {note}") for note in results.damage_notes)])


def _lines(found: ExplainedRepeats) -> Iterator[str]:
    diagnosis, rate = found.diagnosis, found.metrics.get("ops_per_sec")
    verdict = "invalid" if found.problems else wording.headline(diagnosis)
    yield printable("  ".join([found.name, *([f"{rate:,.0f} ops/s"] if rate else []), verdict]))
    evidence = found.problems or diagnosis.evidence or ("The lab cannot diagnose this kind of step.",)
    yield from (wrapped(f"  {text}", "    ") for text in (*evidence, wording.runner_up_line(diagnosis)) if text)
    if diagnosis.experiment:
        yield printable(f"  Try: {diagnosis.experiment}")
        yield wrapped(f"  {diagnosis.expectation}", "    ")
    blocks = {
        "The measured threads were": {activity: f"{share:.0%}" for activity, share in diagnosis.account.items()},
        "Each operation cost": {
            label: _number(found.costs[name]) for name, label in LABELS.items() if name in found.costs
        },
        "RocksDB's statistics": {
            name.removeprefix(_STATISTICS_PREFIX): _number(value) for name, value in found.statistics.items()
        },
    }
    for title, rows in blocks.items():
        yield from [f"  {title}:", *(f"    {label:<44}{text:>10}" for label, text in rows.items())] if rows else []


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 0.001 or not value else "<0.001"


def _difference(contrast: CostDifference) -> str:
    change = f"{contrast.ratio - 1:.0%} faster" if contrast.ratio >= 1 else f"{1 - contrast.ratio:.0%} slower"
    lines = [wrapped(f"{contrast.other} is {change} than {contrast.base}.")]
    return "\n".join([*lines, *(wrapped(f"  {reason}", "    ") for reason in contrast.reasons)])
