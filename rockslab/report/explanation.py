"""What `rockslab explain` prints: each measurement's limiter and costs, and why its variants differ."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rockslab.diagnosis import model
from rockslab.diagnosis.differences import why_they_differ
from rockslab.diagnosis.model import Diagnosis
from rockslab.engines.metrics import metric_named, metrics_among
from rockslab.metrics import COSTS, OPS_PER_SEC, Topic
from rockslab.report.advice import ShownAdvice, advice_lines, shown_advice
from rockslab.report.figures import namer
from rockslab.report.table import printable, wrapped
from rockslab.results.logged_faults import logged_faults
from rockslab.results.model import Measurement, Results
from rockslab.results.repeats import figures_of, grouped, repeats

_IDENTITY = {"host", "scenario", "step", "benchmark", "engine", "rocksdb", "parameters"}


class ExplainedRepeats(NamedTuple):
    """The repeats of one measurement."""

    name: str
    first: Measurement
    problems: tuple[str, ...]
    """They are given only if no repeat is valid."""
    diagnosis: Diagnosis
    metrics: dict[str, float]
    """The summaries of the valid repeats."""

    def about(self, *topics: Topic) -> dict[str, float]:
        declared = metrics_among(self.first.engine, self.metrics)
        return {metric.name: self.metrics[metric.name] for metric in declared if metric.topic in topics}


class CostDifference(NamedTuple):
    """Two measurements of one step, on different hosts or builds, or with different settings."""

    base: str
    other: str
    ratio: float
    reasons: list[str]


def _explained(group: list[Measurement], name: Callable[[Measurement], str]) -> ExplainedRepeats:
    valid = [measurement for measurement in group if measurement.valid]
    figures = figures_of(valid)
    shared = [metric for metric in figures if all(metric in repeat.metrics for repeat in valid)]
    return ExplainedRepeats(
        name=name(group[0]),
        first=group[0],
        problems=() if valid else group[0].problems,
        diagnosis=model.of_repeats(measurement.diagnosis for measurement in valid),
        metrics={metric: figures[metric] for metric in shared},
    )


def explain(results: Results) -> list[ExplainedRepeats]:
    name = namer(results.measurements, "scenario")
    return [_explained(group, name) for group in repeats(results.measurements)]


def contrasts(explained: list[ExplainedRepeats]) -> Iterator[CostDifference]:
    """Each variant of a step is compared with the first."""
    rated = [result for result in explained if result.metrics.get("ops_per_sec")]
    steps = grouped(rated, lambda result: (result.first.scenario, result.first.step, result.first.benchmark))
    for base, *others in steps.values():
        for other in others:
            if reasons := why_they_differ(base.metrics, other.metrics):
                yield CostDifference(
                    base.name, other.name, other.metrics["ops_per_sec"] / base.metrics["ops_per_sec"], reasons
                )


def explanation_as_json(results: Results) -> dict[str, Any]:
    explained = explain(results)
    measurements = [
        result.first.model_dump(mode="json", include=_IDENTITY)
        | {"problems": result.problems, "ops_per_sec": result.metrics.get("ops_per_sec")}
        | result.diagnosis.plain()
        | {"advice": [advised.plain() for advised in _advice(results, result)]}
        | {"costs": result.about(Topic.COSTS, Topic.WAITS), "statistics": result.about(Topic.STATISTICS)}
        for result in explained
    ]
    differences = [contrast._asdict() for contrast in contrasts(explained)]
    return {"run": results.run.id, "measurements": measurements, "differences": differences}


def show_explanation(results: Results) -> str:
    explained = explain(results)
    parts = ["\n".join(_lines(result, _advice(results, result))) for result in explained]
    parts = parts or [f"{results.run.id} has no measurements."]
    if differences := [_difference(contrast) for contrast in contrasts(explained)]:
        parts += ["Why they differ (`rockslab compare` says whether a difference is more than noise)", *differences]
    return "\n\n".join([*parts, *(wrapped(f"Warning: {note}") for note in results.damage_notes)])


def _advice(results: Results, result: ExplainedRepeats) -> list[ShownAdvice]:
    """From the LOG of the first repeat."""
    faults = logged_faults(results, result.first)
    return shown_advice(faults.advice, faults.log) if faults else []


def _lines(result: ExplainedRepeats, advice: list[ShownAdvice]) -> Iterator[str]:
    diagnosis, rate = result.diagnosis, result.metrics.get("ops_per_sec")
    verdict = "invalid" if result.problems else model.headline(diagnosis)
    yield printable("  ".join([result.name, *([f"{OPS_PER_SEC.show(rate)} ops/s"] if rate else []), verdict]))
    evidence = result.problems or diagnosis.evidence or ("The lab cannot diagnose this kind of step.",)
    yield from (wrapped(f"  {text}", "    ") for text in (*evidence, model.runner_up_line(diagnosis)) if text)
    if diagnosis.experiment:
        yield printable(f"  Try: {diagnosis.experiment}")
        yield wrapped(f"  {diagnosis.expectation}", "    ")
    if advice:
        yield "  Its LOG shows:"
    for place, advised in enumerate(advice, start=1):
        yield from advice_lines(advised, f"    {place}. ")
    shares = {activity: f"{share:.0%}" for activity, share in diagnosis.account.items()}
    yield from _block("The measured threads were", shares)
    costs = {cost.heading: cost.show(result.metrics[cost.name]) for cost in COSTS if cost.name in result.metrics}
    yield from _block("Each operation cost", costs)
    statistics = [metric_named(name) for name in result.about(Topic.STATISTICS)]
    yield from _block("RocksDB's statistics", {each.label: each.show(result.metrics[each.name]) for each in statistics})


def _block(title: str, rows: dict[str, str]) -> Iterator[str]:
    if rows:
        yield f"  {title}:"
    for label, text in rows.items():
        yield f"    {label:<44}{text:>10}"


def _difference(contrast: CostDifference) -> str:
    change = f"{contrast.ratio - 1:.0%} faster" if contrast.ratio >= 1 else f"{1 - contrast.ratio:.0%} slower"
    lines = [wrapped(f"{contrast.other} is {change} than {contrast.base}.")]
    return "\n".join([*lines, *(wrapped(f"  {reason}", "    ") for reason in contrast.reasons)])
