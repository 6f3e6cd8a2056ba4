"""What the sides of a comparison really exercised, and so what its verdict may claim."""

from collections.abc import Iterator, Sequence

from rockslab.analysis.comparison.confounders import by_side
from rockslab.analysis.comparison.facts import separating_facts
from rockslab.analysis.comparison.groups import Members
from rockslab.analysis.comparison.sample_sets import SampleSet
from rockslab.analysis.comparison.samples import Pool, Sample
from rockslab.findings import Finding
from rockslab.findings.analysis import Caveat
from rockslab.metrics import RATES, WRITES_PER_SEC
from rockslab.phrases import show_number
from rockslab.results.repeats import summary
from rockslab.results.residence import IN_MEMORY

_OF_THE_DRIVE = {"drive_model", "drive_medium", "drives", "data_storage"}
_OF_THE_REST = {"cpu_model", "instance_type", "cores", "memory_gib"}
_LIMITERS_OF_A_DRIVE = ("device-read", "device-write", "sync", "write-stall")
_UNLIKE_WRITERS = 1.1


def _between_hosts(sample_sets: Sequence[SampleSet]) -> list[Sequence[Members]]:
    """The sides of each ranking in which they are not all on the same hosts."""
    every = (sample_set.groups for sample_set in sample_sets)
    return [groups for groups in every if len({frozenset(group.hosts) for group in groups}) > 1]


def drives_went_unused(sample_sets: Sequence[SampleSet]) -> bool:
    """Whether the sides differ in their drives, and none of their figures depends on a drive."""
    contested = _between_hosts(sample_sets)
    if not contested or not _differ_in_drives(contested[0]):
        return False
    samples = [sample for groups in contested for group in groups for sample in group.all_samples]
    return not any(map(_may_have_used_its_drive, samples))


def _differ_in_drives(groups: Sequence[Members]) -> bool:
    """Two drives may differ in nothing that a host reports. If the rest is equal too, the drives are the question."""
    differing = separating_facts([[samples[-1].facts for samples in group.samples.values()] for group in groups])
    is_on_drives = all(group.all_samples[0].entry.storage != "tmpfs" for group in groups)
    return bool(_OF_THE_DRIVE.intersection(differing)) or (is_on_drives and _OF_THE_REST.isdisjoint(differing))


def _may_have_used_its_drive(sample: Sample) -> bool:
    return sample.entry.data_seen != IN_MEMORY or sample.entry.limited_by in _LIMITERS_OF_A_DRIVE


def caveats(sample_sets: Sequence[SampleSet], pool: Pool) -> Iterator[Finding]:
    contested = _between_hosts(sample_sets)
    size = pool.works[contested[0][0].all_samples[0].entry.work].asked.get("run size") if contested else ""
    if size == "quick" and not pool.has_real_budget:
        yield Caveat.ONLY_A_TRIAL(command=pool.larger_run or "-e size=fit -e repeats=5")
    for sample_set in sample_sets:
        if rates := _unlike_writers(sample_set):
            yield Caveat.WRITERS_DIFFER(ranking=sample_set.title, rates=rates)


def _unlike_writers(sample_set: SampleSet) -> str:
    """The rate of each side's background writer, if they differ."""
    if sample_set.metric not in (rate.name for rate in RATES):
        return ""
    rates = {}
    for group in sample_set.groups:
        tables = [sample.entry.metrics for sample in group.all_samples]
        if not all("writes_stored" in metrics and WRITES_PER_SEC.name in metrics for metrics in tables):
            return ""
        rates[group.name] = summary([metrics[WRITES_PER_SEC.name] for metrics in tables])
    if max(rates.values()) <= _UNLIKE_WRITERS * min(rates.values()):
        return ""
    ends = sorted(rates, key=rates.__getitem__)
    return by_side({name: f"{show_number(rates[name])} writes/s" for name in (ends[0], ends[-1])})
