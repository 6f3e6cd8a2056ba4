"""Results in the columns of the report.tsv that RocksDB's tools/benchmark.sh writes."""

from typing import Any

from rockslab.build.recipe import Build
from rockslab.phrases import show_pairs
from rockslab.request.model import DEFAULT_ENGINE
from rockslab.results.export import as_text
from rockslab.results.model import Measurement, Results

COLUMNS = (
    *("ops_sec", "mb_sec", "lsm_sz", "blob_sz", "c_wgb", "w_amp", "c_mbps", "c_wsecs", "c_csecs", "b_rgb", "b_wgb"),
    *("usec_op", "p50", "p99", "p99.9", "p99.99", "pmax", "uptime", "stall%", "Nstall", "u_cpu", "s_cpu", "rss"),
    *("test", "date", "version", "job_id", "githash"),
)


def as_tsv(*runs: Results) -> str:
    """As in the script, an invalid measurement is a row that says `failed`."""
    rows = [
        (_figures(measurement) if measurement.valid else {"ops_sec": "failed"}) | _about(measurement, results)
        for results in runs
        for measurement in results.measurements
        if measurement.engine == DEFAULT_ENGINE
    ]
    return "".join(
        "\t".join(row) + "\n" for row in [COLUMNS, *([row.get(name, "") for name in COLUMNS] for row in rows)]
    )


def _about(measurement: Measurement, results: Results) -> dict[str, str]:
    record = next(host.record for host in results.hosts if host.name == measurement.host)
    build = record.builds[measurement.build] if record else Build(title=measurement.build)
    timed = sum(step.timed for step in results.run.request.scenarios[measurement.scenario].steps.values())
    words = [
        measurement.scenario.removeprefix("standard-"),
        *([measurement.step] if timed > 1 else []),
        *show_pairs(measurement.parameters).split(),
    ]
    texts = {
        "test": ".".join(words),
        "date": results.run.started.removesuffix("Z"),
        "version": build.facts.get("fork") or build.facts.get("version", ""),
        "job_id": f"{results.run.id}/{measurement.host}/{measurement.repeat}",
        "githash": build.commit[:10],
    }
    return {name: as_text("_".join(text.split())) for name, text in texts.items()}


def _figures(measurement: Measurement) -> dict[str, str]:
    metrics: dict[str, Any] = measurement.metrics
    totals, level_sum = (
        measurement.details.get("totals", {}),
        measurement.details.get("compaction", {}).get("default", {}).get("Sum", {}),
    )
    latency = next(reversed(measurement.details.get("histograms", {}).values()), dict[str, float]())
    cpu = metrics.get("cpus_used", 0) * metrics.get("seconds", 0) / 1000
    figures = {
        "ops_sec": (metrics.get("ops_per_sec"), ".0f"),
        "mb_sec": (metrics.get("mb_per_sec"), ".1f"),
        "c_wgb": (totals.get("compaction_written_gb"), ".1f"),
        "w_amp": (metrics.get("write_amp"), ".1f"),
        "c_mbps": (totals.get("compaction_mb_per_sec"), ".1f"),
        "c_wsecs": (level_sum.get("Comp(sec)"), ".0f"),
        "c_csecs": (level_sum.get("CompMergeCPU(sec)"), ".0f"),
        "b_rgb": (level_sum.get("Rblob(GB)"), ".0f"),
        "b_wgb": (level_sum.get("Wblob(GB)"), ".0f"),
        "usec_op": (measurement.details.get("printed_micros_per_op"), ".1f"),
        "p50": (latency.get("p50_us"), ".1f"),
        "p99": (latency.get("p99_us"), ".0f"),
        "p99.9": (latency.get("p99_9_us"), ".0f"),
        "p99.99": (latency.get("p99_99_us"), ".0f"),
        "pmax": (latency.get("max_us"), ".0f"),
        "uptime": (totals.get("uptime_seconds"), ".0f"),
        "stall%": (totals.get("stall_percent"), ".1f"),
        "Nstall": (totals.get("stalls"), ".0f"),
        "u_cpu": (metrics.get("cpu_user_share") and cpu * metrics["cpu_user_share"], ".1f"),
        "s_cpu": (metrics.get("cpu_kernel_share") and cpu * metrics["cpu_kernel_share"], ".1f"),
        "rss": (metrics.get("peak_resident_bytes") and metrics["peak_resident_bytes"] / 2**30, ".1f"),
    }
    sizes = {
        "lsm_sz": _size(level_sum.get("Size")),
        "blob_sz": f"{totals['blob_gb']:.0f}GB" if "blob_gb" in totals else "NA",
    }
    return sizes | {name: "NA" if value is None else format(value, form) for name, (value, form) in figures.items()}


def _size(size_bytes: object) -> str:
    if not isinstance(size_bytes, int):
        return "NA"
    power = min(4, max(1, (size_bytes.bit_length() - 1) // 10))
    return f"{size_bytes / 1024**power:.0f}{' KMGT'[power]}B"
