"""A comparison as JSON and CSV."""

from typing import Any

from rockslab.analysis.comparison.facts import show_fact
from rockslab.analysis.comparison.model import Comparison, Group, Ranking
from rockslab.analysis.comparison.sentences import thread_counts
from rockslab.analysis.comparison.statistics import ALPHA
from rockslab.findings import Finding, texts
from rockslab.results.export import rows_as_csv
from rockslab.results.folders import FORMAT_VERSION


def as_json(comparison: Comparison) -> dict[str, Any]:
    document = {"format_version": FORMAT_VERSION, "confidence": 1 - ALPHA, **_plain(comparison)}
    document |= {"notes": comparison.notes, "findings": [note.plain() for note in comparison.findings]}
    if answer := comparison.answer:
        document["answer"] |= {"caveats": answer.caveats, "findings": [caveat.plain() for caveat in answer.findings]}
    return document


def _plain(value: Any) -> Any:
    if isinstance(value, Finding):
        return value.text
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _identity(ranking: Ranking, group: Group) -> dict[str, Any]:
    return {"ranking": ranking.title, "scenario": ranking.scenario, "metric": ranking.metric, "group": group.name}


def groups_csv(comparison: Comparison) -> str:
    return rows_as_csv([_group_row(ranking, group) for ranking in comparison.rankings for group in ranking.groups])


def _group_row(ranking: Ranking, group: Group) -> dict[str, Any]:
    contrast = group.contrast
    estimate_low, estimate_high = group.interval or (None, None)
    ratio_low, ratio_high = (contrast and contrast.interval) or (None, None)
    return _identity(ranking, group) | {
        "hosts": len(group.hosts),
        "samples": group.samples,
        "median": group.median,
        "estimate_low": estimate_low,
        "estimate_high": estimate_high,
        "within_hosts": group.within_hosts,
        "between_hosts": group.between_hosts,
        "per_core": group.per_core,
        "per_price": group.per_price,
        "baseline": ranking.baseline,
        "ratio": contrast and contrast.ratio,
        "ratio_low": ratio_low,
        "ratio_high": ratio_high,
        "verdict": contrast and contrast.verdict,
        "basis": contrast and contrast.basis,
        "estimate": group.estimate,
        "threads": thread_counts(group.threads),
        "limited_by": group.limited_by,
        "to_settle": group.to_settle,
    }


def hosts_csv(comparison: Comparison) -> str:
    """A host without a result keeps a row, which says why."""
    rows: list[dict[str, Any]] = []
    for ranking in comparison.rankings:
        verdicts = {outlier.host: outlier.verdict for outlier in ranking.outliers}
        rows += [
            _identity(ranking, group)
            | {"host": name, "samples": len(figures.values), "median": figures.median}
            | {"per_core": figures.per_core, "per_price": figures.per_price, "outlier": verdicts.get(name)}
            | {"estimate": figures.estimate}
            for group in ranking.groups
            for name, figures in group.hosts.items()
        ]
    measured = {row["host"] for row in rows}
    rows += [{"host": name} for name in comparison.hosts if name not in measured]
    about = {
        name: {"troubles": " ".join(texts(host.troubles))}
        | {fact: show_fact(value) if isinstance(value, list) else value for fact, value in host.facts.items()}
        for name, host in comparison.hosts.items()
    }
    return rows_as_csv([row | about[row["host"]] | row for row in rows])
