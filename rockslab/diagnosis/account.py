"""Where the measured threads' time went. The shares add up to 1."""

from collections import defaultdict
from enum import StrEnum
from math import sqrt

from rockslab.diagnosis.observation import Observation


class State(StrEnum):
    """Each value completes the words "the threads were"."""

    CPU = "running on a CPU"
    QUEUE = "waiting for a free CPU"
    NEIGHBOURS = "waiting for a CPU that other programs held"
    QUOTA = "held back by a CPU quota"
    STEAL = "held back by the hypervisor"
    READS = "waiting for device reads"
    WRITES = "waiting for device writes"
    SYNCS = "waiting for syncs"
    STALLS = "held by write stalls"
    LOCKS = "waiting for other threads"
    PACING = "waiting for the rate limit"
    UNEXPLAINED = "unaccounted for"


Account = defaultdict[State, float]

_FEWEST_SIGHTINGS = 5
_NOTICEABLE_CPUS = 0.15
# Fewer sightings than expected are taken for chance up to this many standard errors, which is once in 100 steps.
_CHANCE_ERRORS = 2.5
_IN_THE_QUEUE = "queue"
"""A thread that waits in RocksDB's queue of writers, or in the queue of a rate limiter."""


def account_of(seen: Observation) -> Account:
    account = _measured(seen) if seen.stretch.has_threads else _inferred(seen)
    account[State.UNEXPLAINED] += max(0.0, 1 - sum(account.values()))
    return account


def _measured(seen: Observation) -> Account:
    stretch, account = seen.stretch, Account(float)
    watched, ran, queued = (
        stretch.growth("threads", name) or 0 for name in ("seconds", "cpu_seconds", "queued_seconds")
    )
    # The kernel adds a wait to its count when the wait ends, so the counts can exceed the time by a little.
    watched = max(watched, ran + queued)
    account[State.CPU] = ran / watched
    _divide_queue(seen, account, queued / watched)
    _take_out_steal(seen, account)
    _divide_sleep(seen, account, _rest(account))
    return account


def _rest(account: Account) -> float:
    return max(0.0, 1 - sum(account.values()))


def _take_out_steal(seen: Observation, account: Account) -> None:
    """Stolen time looks like sleep on some kernels, and like work on others. It also lengthens the queue for a CPU."""
    stolen = min(seen.stretch.stolen_share, 0.99)
    as_sleep = account[State.CPU] * stolen / (1 - stolen)
    if seen.stretch.counts_steal_as_work or as_sleep > 2 * _rest(account):
        lengthened = [State.CPU, State.QUEUE]
    else:
        account[State.STEAL] = min(as_sleep, _rest(account))
        lengthened = [State.QUEUE]
    for state in lengthened:
        account[State.STEAL] += account[state] * stolen
        account[state] *= 1 - stolen


def _divide_queue(seen: Observation, account: Account, share: float) -> None:
    """The scheduler counts the time under a quota as a wait for a CPU."""
    others, of_program = seen.cpus_of_others, seen.stretch.cpus_used
    account[State.QUOTA] = min(share, seen.quota_share)
    share -= account[State.QUOTA]
    account[State.NEIGHBOURS] = share * others / (others + of_program) if others > _NOTICEABLE_CPUS else 0
    account[State.QUEUE] = share - account[State.NEIGHBOURS]


def _divide_sleep(seen: Observation, account: Account, share: float) -> None:
    looks = seen.stretch.sightings
    asleep = {wait: count for wait, count in looks.items() if wait != "running"}
    if (total := sum(asleep.values())) < _FEWEST_SIGHTINGS:
        return
    for wait, count in asleep.items():
        if wait != _IN_THE_QUEUE:
            account[_activity(wait, seen)] += share * count / total
    _blame_head_of_queue(seen, account, share * asleep.get(_IN_THE_QUEUE, 0) / total)


def _activity(wait: str, seen: Observation) -> State:
    """rockslab/host/runner/threads.py names the waits. A wait counts only if a counter supports it."""
    reads = bool(seen.stretch.rate("process_read_bytes"))
    stalls = seen.demand.writes and (bool(seen.logged_stalls) or seen.waited_for_compaction)
    paced = bool(seen.demand.rate_limit)
    keeps_up = (seen.share_of_asked_rate or 0) >= 0.95
    meanings = (
        ("read", reads, State.READS),
        ("fault", reads and bool(seen.stretch.rate("major_faults")), State.READS),  # mapped files, and swap
        ("write", seen.demand.writes, State.WRITES),
        ("sync", True, State.SYNCS),
        ("sleep", stalls and not keeps_up, State.STALLS),  # a slowdown
        ("condition", stalls, State.STALLS),  # a stop, or a writer that arrives during a slowdown
        ("sleep", paced, State.PACING),
        ("timed-queue", paced, State.PACING),
        ("mutex", True, State.LOCKS),
        ("timed-condition", seen.demand.writes, State.LOCKS),  # a transaction's lock on a key
    )
    return next((activity for name, holds, activity in meanings if name == wait and holds), State.UNEXPLAINED)


def _blame_head_of_queue(seen: Observation, account: Account, share: float) -> None:
    """A queued thread waits for whatever the thread at the head of the queue is doing."""
    head = _head_of_queue(seen, account)
    known = sum(head.values())
    if known >= 0.5:
        for activity, weight in head.items():
            account[activity] += share * weight / known


def _head_of_queue(seen: Observation, account: Account) -> dict[State, float]:
    """The shares of the head's time. It is one thread among all, so with many threads it is seen only a few times."""
    threads = seen.demand.threads
    waits = (State.SYNCS, State.WRITES, State.STALLS, State.PACING, State.QUOTA)
    asleep = {activity: min(1.0, threads * account[activity]) for activity in waits}
    awake = {
        State.LOCKS: account[State.CPU],
        State.QUEUE: account[State.QUEUE],
        State.NEIGHBOURS: account[State.NEIGHBOURS],
    }
    # The scheduler's counts are exact, and the head cannot be awake for longer than all threads together.
    most_awake = min(1.0, threads * sum(awake.values()))
    seen_asleep, looks = sum(asleep.values()), sum(seen.stretch.sightings.values()) / threads
    if seen_asleep >= 1 - _CHANCE_ERRORS / sqrt(looks):
        # The sightings do not show that it was ever awake, so they cannot show contention.
        if seen.demand.syncs and not seen_asleep:
            return {State.SYNCS: 1 - most_awake}
        is_mostly_asleep = seen.demand.syncs or max(seen_asleep, 1 - most_awake) >= 0.4
        return _scaled(asleep, to=1.0) if is_mostly_asleep else {}
    share_asleep = seen_asleep and max(seen_asleep, 1 - most_awake)
    return _scaled(asleep, to=share_asleep) | _scaled(awake, to=min(1 - share_asleep, most_awake))


def _scaled(shares: dict[State, float], to: float) -> dict[State, float]:
    total = sum(shares.values())
    return {activity: to * share / total for activity, share in shares.items() if share}


def _inferred(seen: Observation) -> Account:
    """Without counts for each thread, a share is given only where the process's counters leave one explanation."""
    stretch, demand, account = seen.stretch, seen.demand, Account(float)
    account[State.STALLS] = (seen.reported_stall_share or 0) if demand.writes else 0
    account[State.QUOTA] = min(seen.quota_share, _rest(account))
    hides_stalls = demand.writes and bool(seen.logged_stalls) and seen.reported_stall_share is None
    is_light = stretch.cpus_used <= 0.25
    # Background work may account for any part of the process's CPU time.
    if hides_stalls or (demand.has_background_work and not is_light):
        return account
    account[State.CPU] = min(stretch.cpus_used / demand.threads, _rest(account))
    if stretch.counts_steal_as_work:
        _take_out_steal(seen, account)
    if explanation := _only_explanation(seen, has_quota=bool(account[State.QUOTA])):
        account[explanation] = _rest(account)
    return account


def _only_explanation(seen: Observation, has_quota: bool) -> State | None:
    """For the time in which the threads were neither running nor known to be held."""
    stretch, demand = seen.stretch, seen.demand
    if seen.uses_every_cpu:
        return State.QUEUE
    is_disturbed = seen.cpus_of_others > 0.25 * seen.cpus or has_quota
    is_drive_busy = (stretch.device_rate("busy_ms") or 0) >= 500
    if is_disturbed or not is_drive_busy or demand.rate_limit:
        return None
    reads = (stretch.reads_per_sec or 0) >= 0.1 * seen.ops_per_sec
    if demand.syncs and not reads:
        return State.SYNCS
    if reads and not demand.has_background_work and stretch.cpus_used <= 0.5 * seen.cpus:
        return State.READS
    return None
