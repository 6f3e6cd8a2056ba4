"""Small generated digests, for tests that need many of them or figures of their own choosing."""

from statistics import geometric_mean

from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.model import Question
from rockslab.results.digest import Case, Digest, Entry, HostDigest
from rockslab.results.work import WorkDone

CASE = Case("generated", "read", "db_bench", "readrandom", ())
WORK = WorkDone("RocksDB 7.8.3", {"commit": "bf2c335184de"}, {"num": "1000"}, {"num": "1000"})
NEAR_100 = [100, 101, 99, 100.5, 99.5]
MEAN_100 = geometric_mean(NEAR_100)


def host(*values, metric="ops_per_sec", **facts):
    metrics = [value if isinstance(value, dict) else {metric: value} for value in values]
    entries = [Entry(0, "work", repeat, one, (), (), False) for repeat, one in enumerate(metrics, start=1)]
    return HostDigest({"cpu_model": "A", "cores": 4} | facts, None, entries)


def kind(name, values, **facts):
    """A host for each value."""
    return {f"{name}{index}": host(value, cpu_model=name, **facts) for index, value in enumerate(values)}


def run(hosts, name="monday"):
    return Digest(name, [(CASE, {})], {"work": WORK}, hosts, {})


def suite(speeds, name="monday", facts=None):
    """`speeds` has the repeats by host and then by scenario. A repeat of None is invalid."""
    scenarios = list(dict.fromkeys(scenario for own in speeds.values() for scenario in own))
    hosts = {}
    for machine, own in speeds.items():
        entries = [
            entry._replace(case=scenarios.index(scenario), **({} if value else {"metrics": {}, "problems": ("Bad.",)}))
            for scenario, values in own.items()
            for value, entry in zip(values, host(*values).entries, strict=True)
        ]
        hosts[machine] = host(**(facts or {}).get(machine, {}))._replace(entries=entries)
    return Digest(name, [(CASE._replace(scenario=scenario), {}) for scenario in scenarios], {"work": WORK}, hosts, {})


def with_entries(found, **fields):
    return found._replace(entries=[entry._replace(**fields) for entry in found.entries])


def times(factor, values=NEAR_100):
    return [value * factor for value in values]


def ask(*runs, by="", metric="", baseline="", only="", weights="", precision=None):
    def split(text):
        return tuple(filter(None, text.split(";")))

    return compare(runs, Question(split(by), split(metric), baseline, split(only), split(weights), precision))


def groups(comparison):
    (ranking,) = comparison.rankings
    return {group.name: group for group in ranking.groups}
