"""`memory_share`: holding a measurement's memory to a share of its data, the same on all hosts.

A cgroup does that wherever the share is enough for the program itself, and every host lets the lab make one.
Otherwise the step bypasses the page cache, and its block cache is the share. docs/method.md has the reasons.
"""

from collections.abc import Sequence
from typing import NamedTuple

from rockslab.build.pin import Pin
from rockslab.engines import engine_named
from rockslab.engines.abilities import CachesData, Footprint, own_database_of
from rockslab.engines.engine import FleetMemory, Work
from rockslab.engines.raw import DATA_IS, Command
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.clauses import Clause
from rockslab.findings.deviations import Because, Deviation
from rockslab.findings.warnings import Warn
from rockslab.phrases import show_bytes
from rockslab.plan import storage
from rockslab.plan.facts import Facts
from rockslab.plan.model import Place
from rockslab.plan.on_host import on_cores_of
from rockslab.request.model import ALL_IN_MEMORY, Scenario, fraction
from rockslab.request.settings import Settings

# A host with little more memory than the limit needs none, since its kernel takes the rest.
_SPARE_MEMORY = 1.1
# With more of its data in memory than this, a step's figure is mostly that of the cache.
_MOST_CACHED_SHARE = 0.7
# The stack of a thread and its arena of the allocator each round up to whole huge pages.
_HUGE_PAGES_OF_A_THREAD_BYTES = 6 << 20
_WITH_OWN_CACHE = ("zfs",)
"""The filesystems whose cache neither a cgroup nor direct I/O holds back."""
_WITHOUT_DIRECT_IO = ("tmpfs", "ramfs", "zfs", "9p", "ecryptfs", "fuse")


def can_share_memory(scenario: Scenario, settings: Settings) -> bool:
    engine = engine_named(scenario.engine)
    is_own_data = not own_database_of(engine, settings)
    return isinstance(engine, CachesData) and is_own_data and scenario.storage.get("data") != "tmpfs"


def fleet_memory(hosts: Sequence[Facts]) -> FleetMemory:
    return FleetMemory(
        least_bytes=min(host.memory_bytes for host in hosts),
        has_huge_pages=any(host.system.get("transparent_hugepages") == "always" for host in hosts),
    )


def _footprint(engine: CachesData, work: Work, step: str) -> Footprint:
    """Of all instances together, since they share one cgroup."""
    one = engine.footprint(work, step)
    added_up = ("data_bytes", "read_bytes", "process_bytes", "cache_bytes", "threads")
    return one._replace(**{field: getattr(one, field) * work.instances for field in added_up})


class _Held(NamedTuple):
    """A timed step whose memory is to be a share of its data."""

    work: Work
    step: str
    footprint: Footprint

    @property
    def wanted_bytes(self) -> int:
        share_bytes = round(fraction(self.work.memory_share) * self.footprint.data_bytes)
        return min(share_bytes, self.work.fleet_memory.least_bytes or share_bytes)

    @property
    def least_limit_bytes(self) -> int:
        for_huge_pages = self.footprint.threads * _HUGE_PAGES_OF_A_THREAD_BYTES * self.work.fleet_memory.has_huge_pages
        return self.footprint.process_bytes + for_huge_pages

    @property
    def is_too_small(self) -> bool:
        """For a cgroup."""
        return not self.footprint.is_direct and self.wanted_bytes < self.least_limit_bytes

    @property
    def most_cached_bytes(self) -> float:
        return _MOST_CACHED_SHARE * self.footprint.read_bytes

    @property
    def is_meant_for_the_drive(self) -> bool:
        """It looks keys up, and its share of memory leaves many of them to the drive."""
        return self.wanted_bytes <= self.most_cached_bytes

    def needs_limit_on(self, host: Facts) -> bool:
        return host.memory_bytes > _SPARE_MEMORY * max(self.wanted_bytes, self.least_limit_bytes)


def _held_steps(work: Work, host: Facts) -> list[_Held]:
    engine = engine_named(work.engine)
    if not (work.memory_share and isinstance(engine, CachesData)):
        return []
    counted = on_cores_of(work, host)
    return [_Held(work, name, _footprint(engine, counted, name)) for name, step in work.steps.items() if step.timed]


def with_caches(works: list[Work], hosts: Sequence[Facts], pins: Sequence[Pin]) -> list[Work]:
    """Chooses how the points of one scenario read. They all read in one way, so that only their memory differs."""
    held = [step for work in works for step in _held_steps(work, hosts[0])]
    limited = [step for step in held if fraction(step.work.memory_share)]
    lacks_cgroup = any(step.needs_limit_on(host) and not host.can_limit_memory for step in limited for host in hosts)
    wants_direct = lacks_cgroup or any(step.is_too_small for step in limited)
    changes = [_direct_reads(step, hosts[0], pins) for step in limited]
    goes_direct = wants_direct and None not in changes and all(_has_direct_io(works[0], host) for host in hosts)
    changed = {id(work): work for work in works}
    for step, flags in zip(limited, changes, strict=True):
        if flags and (step.footprint.is_direct or goes_direct):
            changed[id(step.work)] = _with_flags(changed[id(step.work)], step.step, flags, Because.DIRECT_READS())
    for step in held:
        if step.work.memory_share == ALL_IN_MEMORY and step.footprint.is_direct:
            changed[id(step.work)] = _with_flags(changed[id(step.work)], step.step, _buffered(step), Because.CACHED())
    return list(changed.values())


def _has_direct_io(work: Work, host: Facts) -> bool:
    volume = storage.choose("data", work.scenario.storage["data"], host).volume
    return not volume.fstype.startswith(_WITHOUT_DIRECT_IO)


def _direct_reads(held: _Held, host: Facts, pins: Sequence[Pin]) -> dict[str, str] | None:
    work, engine = on_cores_of(held.work, host), engine_named(held.work.engine)
    if not isinstance(engine, CachesData) or (work.is_as_published and not work.settings.memory_share):
        return None
    # Unlike the page cache, a block cache does not shrink when the host runs short.
    cache_bytes = min(held.wanted_bytes, work.fleet_memory.least_bytes // 2)
    return engine.direct_reads(work, held.step, cache_bytes // work.instances, pins)


def _buffered(held: _Held) -> dict[str, str]:
    engine = engine_named(held.work.engine)
    flags = engine.buffered_reads(held.work, held.step) if isinstance(engine, CachesData) else None
    if flags is None:
        raise LabError(
            "memory_share=all keeps the data in the page cache, and direct reads bypass it. "
            "Leave out one of the two; memory_share=200% gives direct reads a block cache for all the data."
        )
    return flags


def _with_flags(work: Work, step_name: str, flags: dict[str, str], because: Finding) -> Work:
    step, written = work.steps[step_name], work.scenario.steps_of(work.engine)[step_name].flags
    changes = [Deviation.of(flag, written.get(flag, "unset"), value, because) for flag, value in flags.items()]
    others = [deviation for deviation in work.deviations if deviation.name not in flags or deviation in changes]
    return work.but(
        steps=work.steps | {step_name: step.but(flags=step.flags | flags)},
        chosen_flags=tuple(dict.fromkeys([*work.chosen_flags, *flags])),
        deviations=tuple(dict.fromkeys([*others, *changes])),
    )


def lacks_data(works: list[Work], hosts: Sequence[Facts], pins: Sequence[Pin]) -> bool:
    """Whether a step that is to read its drive needs a cgroup, and its program alone takes more than its share."""
    if not all(host.can_limit_memory for host in hosts):
        return False
    # Direct reads are no way out beside a point that reads through the page cache: more than memory would differ.
    if all(fraction(work.memory_share) for work in works):
        works = with_caches(works, hosts, pins)
    held = (step for work in works if fraction(work.memory_share) for step in _held_steps(work, hosts[0]))
    return any(step.is_meant_for_the_drive and step.is_too_small for step in held)


def with_memory(command: Command, work: Work, host: Facts, place: Place) -> tuple[Command, list[Deviation]]:
    """The command with its limit, and with what the results are to check."""
    engine = engine_named(work.engine)
    if not (work.memory_share and command.timed and isinstance(engine, CachesData)):
        return command, []
    held = _Held(work, command.step, _footprint(engine, work, command.step))
    command = command.meaning("memory_share", work.memory_share)
    if work.memory_share == ALL_IN_MEMORY:
        expect = command.expect | ({DATA_IS: "in-memory"} if held.footprint.read_bytes else {})
        return command.but(conditions=command.conditions | {"warm_cache": {}}, expect=expect), []

    limit_bytes = max(held.wanted_bytes, held.least_limit_bytes)
    if place.kind == "tmpfs" or place.fstype in _WITH_OWN_CACHE:
        return _with_claim(command, held, held.footprint.data_bytes, Clause.OWN_CACHE(fstype=place.fstype)), []
    if held.footprint.is_direct:
        return _with_claim(command, held, held.footprint.cache_bytes, Clause.LARGE_BLOCK_CACHE()), []
    if not held.needs_limit_on(host):
        return _with_claim(command, held, host.memory_bytes, Clause.LITTLE_DATA()), []
    if not host.can_limit_memory:
        return _with_claim(command, held, host.memory_bytes, Clause.NO_CGROUP()), []
    command = command.but(conditions=command.conditions | {"memory_limit": {"bytes": limit_bytes}})
    return _with_claim(command, held, limit_bytes, Clause.LITTLE_DATA()), [_deviation(held, limit_bytes)]


def _with_claim(command: Command, held: _Held, memory_bytes: int, why_not: Finding) -> Command:
    """`why_not` is the reason, should the step have too much memory to judge its drive."""
    if memory_bytes <= held.most_cached_bytes:
        return command.but(expect=command.expect | {DATA_IS: "mixed" if held.footprint.is_skewed else "on-disk"})
    if held.is_meant_for_the_drive:
        return command.but(findings=(*command.findings, Warn.CANNOT_JUDGE_DRIVE(why=why_not)))
    return command


def _deviation(held: _Held, limit_bytes: int) -> Deviation:
    published, ours = f"{held.work.memory_share} of the data", f"{show_bytes(limit_bytes)}, in a cgroup"
    if held.is_too_small:
        return Deviation.of("memory", published, ours, Because.MEMORY_LIMIT_RAISED(wanted_bytes=held.wanted_bytes))
    return Deviation.of("memory", published, ours, Because.MEMORY_LIMITED(), "none")
