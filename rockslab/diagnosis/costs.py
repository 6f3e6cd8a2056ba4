"""The cost of each operation, as metrics. A cost that the host cannot count is absent."""

from rockslab.diagnosis.account import Account, State
from rockslab.diagnosis.observation import Observation
from rockslab.diagnosis.stretch import Stretch

_TIMES = {
    "foreground_cpu_us_per_op": (State.CPU,),
    "cpu_wait_us_per_op": (State.QUEUE, State.NEIGHBOURS),
    "throttled_us_per_op": (State.QUOTA, State.STEAL),
    "read_wait_us_per_op": (State.READS,),
    "write_wait_us_per_op": (State.WRITES,),
    "sync_wait_us_per_op": (State.SYNCS,),
    "stall_us_per_op": (State.STALLS,),
    "lock_wait_us_per_op": (State.LOCKS,),
    "rate_limit_us_per_op": (State.PACING,),
    "unexplained_us_per_op": (State.UNEXPLAINED,),
}
"""Their sum is the time that one thread spends on one operation."""
_NOTICEABLE_SHARE = 0.05


def of_process(stretch: Stretch, ops_per_sec: float) -> dict[str, float]:
    rates = {
        "cpu_us_per_op": 1e6 * stretch.cpus_used or None,
        "device_reads_per_op": stretch.reads_per_sec,
        "device_read_bytes_per_op": stretch.read_bytes_per_sec,
        "device_written_bytes_per_op": stretch.device_rate("written_bytes"),
        **{f"{counter}_per_op": stretch.rate(counter) for counter in ("cycles", "instructions", "joules")},
    }
    return _rounded({name: rate / ops_per_sec for name, rate in rates.items() if rate is not None})


def of_threads(seen: Observation, account: Account) -> dict[str, float]:
    stretch, threads = seen.stretch, seen.demand.threads
    thread_us = 1e6 * threads / seen.ops_per_sec
    costs: dict[str, float] = {"measured_threads": threads}
    if seen.reported_stall_share is not None:
        costs["stall_share"] = seen.reported_stall_share
        costs |= {"stall_us_per_op": account[State.STALLS] * thread_us} if seen.demand.writes else {}
    if not stretch.has_threads:
        return _rounded(costs)
    costs |= {name: thread_us * sum(account[part] for part in parts) for name, parts in _TIMES.items()}
    if seen.demand.writes:
        costs.setdefault("stall_share", account[State.STALLS])
    costs["background_cpu_us_per_op"] = 1e6 * background_cpus(seen, account) / seen.ops_per_sec
    costs["cpu_us_per_op"] = costs["foreground_cpu_us_per_op"] + costs["background_cpu_us_per_op"]
    watched, switches = (stretch.growth("threads", name) or 0 for name in ("seconds", "switches"))
    costs["context_switches_per_op"] = switches / watched * threads / seen.ops_per_sec
    # Background work has reads of its own, which the measured threads do not wait for.
    if account[State.READS] >= _NOTICEABLE_SHARE and stretch.reads_per_sec and not seen.demand.has_background_work:
        costs["device_read_us"] = 1e6 * threads * account[State.READS] / stretch.reads_per_sec
    # A group of writers makes one write to the WAL and one sync, and the groups take turns.
    if account[State.SYNCS] >= _NOTICEABLE_SHARE and seen.demand.syncs and (groups := stretch.rate("write_calls")):
        costs["syncs_per_sec"] = min(groups, seen.ops_per_sec)
        seen_syncing = threads * stretch.sightings.get("sync", 0) / sum(stretch.sightings.values())
        in_flight = max(account[State.SYNCS], min(1.0, seen_syncing)) if threads > 1 else account[State.SYNCS]
        costs["sync_us"] = 1e6 * in_flight / costs["syncs_per_sec"]
    return _rounded(costs)


def background_cpus(seen: Observation, account: Account) -> float:
    """The kernel counts a process's time in ticks of 10 ms, so a smaller difference from its threads' time is noise."""
    stolen_share = seen.stretch.stolen_share if seen.stretch.counts_steal_as_work else 0
    cpus = seen.stretch.cpus_used * (1 - stolen_share) - seen.demand.threads * account[State.CPU]
    return cpus if cpus * seen.stretch.seconds > 0.02 else 0.0


def _rounded(costs: dict[str, float]) -> dict[str, float]:
    return {name: float(f"{value:.4g}") for name, value in costs.items()}
