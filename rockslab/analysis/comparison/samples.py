"""The measurements of several runs as one collection, in which each counts once and each machine has one name."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rockslab.analysis.comparison.model import Host
from rockslab.analysis.comparison.statistics import ALPHA
from rockslab.analysis.comparison.works import with_builds_told_apart
from rockslab.engines.metrics import main_metric, shared_main_metric
from rockslab.findings import Finding
from rockslab.findings.analysis import Compared
from rockslab.findings.problems import Problem
from rockslab.results.digest import Case, Digest, Entry, HostDigest
from rockslab.results.host_facts import Fact
from rockslab.results.work import WorkDone

# Two machines are both `localhost` to themselves.
_MACHINE = ("hostname", "cpu_model")
_Visits = dict[tuple[str, str], tuple[Digest, str]]
"""By run and machine: the run's digest, and the machine's name in it."""


class Sample(NamedTuple):
    host: str
    run: str
    case: Case
    entry: Entry
    facts: dict[str, Fact]
    """The facts of the host during this run."""
    inventory_name: str = ""
    """`host` also has words that tell machines with one inventory name apart."""

    @property
    def main_metric(self) -> str:
        """Empty if it has none."""
        if self.entry.main_metric:
            return self.entry.main_metric
        metric = main_metric(self.case.engine, self.entry.metrics)
        return metric.name if metric else ""


class Pool(NamedTuple):
    runs: list[str]
    samples: list[Sample]
    """Valid or not, in the order in which the runs were named."""
    works: dict[str, WorkDone]
    options: dict[str, dict[str, str]]
    published: dict[Case, dict[str, float]]
    hosts: dict[str, Host]
    notes: list[Finding]
    axes: tuple[str, ...]
    """The swept flags, and the axes of the variants."""
    precision: float | None
    alpha: float
    """The strictest of the runs' error rates."""
    configurations: dict[str, str]
    larger_run: str
    """As in `Digest`, of the last run that has one."""
    has_real_budget: bool
    """As in `Digest`, of all runs."""


def pool_of(digests: Sequence[Digest]) -> Pool:
    names = _machine_names(digests)
    visits = _visits(digests, names)
    samples: list[Sample] = []
    for (_, name), (digest, inventory_name) in visits.items():
        samples += _samples(name, digest, inventory_name)
    works: dict[str, WorkDone] = {}
    options: dict[str, dict[str, str]] = {}
    published: dict[Case, dict[str, float]] = {}
    axes: list[str] = []
    for digest in digests:
        works |= digest.works
        options |= digest.options
        published.update(digest.cases)
        axes += digest.axes
    runs = Counter(digest.run for digest in digests)
    notes = [Compared.RUN_NAMED_AGAIN(run=run, count=count) for run, count in runs.items() if count > 1]
    if shared := list(dict.fromkeys(machine[0] for machine, name in names.items() if name != machine[0])):
        notes.append(Compared.NAME_OF_SEVERAL_MACHINES(names=shared))
    return Pool(
        runs=list(runs),
        samples=samples,
        works=with_builds_told_apart(works, ((sample.host, sample.entry.work) for sample in samples)),
        options=options,
        published=published,
        hosts=_hosts(visits, several_runs=len(runs) > 1),
        notes=notes,
        axes=tuple(dict.fromkeys(axes)),
        precision=min((digest.precision for digest in digests if digest.precision), default=None),
        alpha=min((digest.alpha for digest in digests if digest.alpha), default=ALPHA),
        configurations={work: made for digest in digests for work, made in digest.configurations.items()},
        larger_run=next((digest.larger_run for digest in reversed(digests) if digest.larger_run), ""),
        has_real_budget=all(digest.has_real_budget for digest in digests),
    )


def _visits(digests: Sequence[Digest], names: dict[tuple[str, ...], str]) -> _Visits:
    visits: _Visits = {}
    for digest in digests:
        for name, host in digest.hosts.items():
            key = digest.run, names.get(_machine(name, host), name)
            # Of two copies of a run, one may have been collected later.
            earlier, earlier_name = visits.setdefault(key, (digest, name))
            if len(host.entries) > len(earlier.hosts[earlier_name].entries):
                visits[key] = digest, name
    return visits


def _samples(name: str, digest: Digest, inventory_name: str) -> list[Sample]:
    """A host's facts name all the storage that its run used. A sample's facts name the storage of its own step."""
    host = digest.hosts[inventory_name]
    kinds = {entry.storage for entry in host.entries} - {"", host.facts.get("data_storage")}
    tables = {kind: host.facts | {"data_storage": kind} for kind in kinds}
    samples = []
    for entry in host.entries:
        facts = tables.get(entry.storage, host.facts)
        samples.append(Sample(name, digest.run, digest.cases[entry.case][0], entry, facts, inventory_name))
    return samples


def _machine(name: str, host: HostDigest) -> tuple[str, ...]:
    return (name, *(str(host.facts.get(fact, "")) for fact in _MACHINE))


def _machine_names(digests: Sequence[Digest]) -> dict[tuple[str, ...], str]:
    namesakes: dict[str, set[tuple[str, ...]]] = {}
    for digest in digests:
        for name, host in digest.hosts.items():
            if host.facts:
                namesakes.setdefault(name, set()).add(_machine(name, host))
    names = {}
    for name, machines in namesakes.items():
        telling = [place for place, values in enumerate(zip(*machines, strict=True)) if len(set(values)) > 1]
        for machine in machines:
            names[machine] = f"{name} ({', '.join(machine[place] for place in telling)})" if telling else name
    return dict(sorted(names.items()))


def _hosts(visits: _Visits, several_runs: bool) -> dict[str, Host]:
    hosts: dict[str, Host] = {}
    for (run, name), (digest, inventory_name) in sorted(visits.items(), key=lambda visit: visit[0][0]):
        host = digest.hosts[inventory_name]
        known = hosts.get(name) or Host({}, [], {})
        troubles = [host.trouble] if host.trouble else []
        for entry in host.entries:
            scenario = digest.cases[entry.case][0].scenario
            if entry.problems:
                troubles.append(Problem.SCENARIO_INVALID(scenario=scenario, problem=entry.problems[0]))
            known.warnings.update(dict.fromkeys(entry.warnings, scenario))
        known.troubles.extend(
            Problem.IN_RUN(problem=trouble, run=run) if several_runs else trouble for trouble in troubles
        )
        hosts[name] = Host(host.facts or known.facts, known.troubles, known.warnings)
    return {name: host._replace(troubles=list(dict.fromkeys(host.troubles))) for name, host in hosts.items()}


def default_metric(samples: Sequence[Sample]) -> list[str]:
    """The metric by which these samples of one step are compared, if they have one."""
    name = shared_main_metric([sample.main_metric for sample in samples], [sample.entry.metrics for sample in samples])
    return [name] if name else []
