"""Where the measured threads' time went. The shares add up to 1."""

from collections import defaultdict
from enum import StrEnum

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
    # The scheduler does not count stolen time as a thread's, so it looks like sleep.
    busy = stretch.total_rate("host_user_seconds", "host_kernel_seconds")
    stolen = account[State.CPU] * stretch.total_rate("host_stolen_seconds") / (busy or 1)
    account[State.STEAL] = min(stolen, _rest(account))
    _divide_sleep(seen, account, _rest(account))
    return account


def _rest(account: Account) -> float:
    return max(0.0, 1 - sum(account.values()))


def _divide_queue(seen: Observation, account: Account, share: float) -> None:
    """The scheduler counts the time under a quota as a wait for a CPU."""
    others, own = seen.stretch.cpus_of_others, seen.stretch.cpus_used
    account[State.QUOTA] = min(share, seen.quota_share)
    share -= account[State.QUOTA]
    account[State.NEIGHBOURS] = share * others / (others + own) if others > _NOTICEABLE_CPUS else 0
    account[State.QUEUE] = share - account[State.NEIGHBOURS]


def _divide_sleep(seen: Observation, account: Account, share: float) -> None:
    looks = seen.stretch.sightings
    asleep = {wait: count for wait, count in looks.items() if wait != "running"}
    if (total := sum(asleep.values())) < _FEWEST_SIGHTINGS:
        return
    for wait, count in asleep.items():
        if wait != _IN_THE_QUEUE:
            account[_activity(wait, seen)] += share * count / total
    # The head of the queue is one thread among all, so it takes this many looks to see it often enough.
    if sum(looks.values()) >= _FEWEST_SIGHTINGS * seen.demand.threads:
        _blame_head_of_queue(account, share * asleep.get(_IN_THE_QUEUE, 0) / total, seen.demand.threads)


def _activity(wait: str, seen: Observation) -> State:
    """The names of the waits are those of rockslab/host/threads.py. A wait counts only if a counter supports it."""
    reads = bool(seen.stretch.rate("process_read_bytes"))
    stalls = seen.demand.writes and bool(seen.logged_stalls)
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


def _blame_head_of_queue(account: Account, share: float, threads: int) -> None:
    """A queued thread waits for whatever the thread at the head of the queue is doing."""
    waits = (State.SYNCS, State.WRITES, State.STALLS, State.PACING, State.QUOTA)
    head = {activity: min(1.0, threads * account[activity]) for activity in waits}
    active = {
        State.LOCKS: account[State.CPU],
        State.QUEUE: account[State.QUEUE],
        State.NEIGHBOURS: account[State.NEIGHBOURS],
    }
    if total := sum(active.values()):
        left = min(max(0.0, 1 - sum(head.values())), threads * total)
        head |= {activity: left * part / total for activity, part in active.items()}
    if (known := sum(head.values())) >= 0.5:
        for activity, weight in head.items():
            account[activity] += share * weight / known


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
    is_undisturbed = stretch.cpus_of_others <= 0.25 * seen.cpus and not account[State.QUOTA]
    is_drive_busy = (stretch.device_rate("busy_ms") or 0) >= 500
    if seen.uses_every_cpu:
        account[State.QUEUE] = _rest(account)
    elif is_undisturbed and is_drive_busy and not demand.rate_limit:
        reads = (stretch.reads_per_sec or 0) >= 0.1 * seen.ops_per_sec
        if demand.syncs and not reads:
            account[State.SYNCS] = _rest(account)
        elif reads and not demand.has_background_work and stretch.cpus_used <= 0.5 * seen.cpus:
            account[State.READS] = _rest(account)
    return account
