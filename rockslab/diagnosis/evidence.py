"""The sentences that support a limiter, and those that a reader needs whatever the limiter is."""

from collections.abc import Callable, Iterator, Mapping

from rockslab.diagnosis.account import Account, State
from rockslab.diagnosis.costs import background_cpus
from rockslab.diagnosis.model import Limiter
from rockslab.diagnosis.observation import Observation
from rockslab.diagnosis.rules import DISTURBED_SHARE, share
from rockslab.engines.rocksdb.stall_causes import STALL_CAUSES
from rockslab.phrases import counted, show_bytes, show_micros

Costs = Mapping[str, float]
Sentences = Iterator[str]
_SATURATED = 0.8


def _cpu(seen: Observation, time: Account, costs: Costs) -> Sentences:
    cpus = f"The program kept {seen.stretch.cpus_used:.1f} of {counted(seen.cpus, 'CPU')} busy"
    cost = show_micros(costs.get("cpu_us_per_op", 0))
    yield f"{cpus}: {cost} for each operation, {seen.kernel_share:.0%} in the kernel."
    if seen.stretch.has_threads:
        yield f"Threads ran {time[State.CPU]:.0%} of the time, and waited for a CPU {time[State.QUEUE]:.0%}."
        if (background := background_cpus(seen, time)) >= 0.1 * seen.stretch.cpus_used:
            yield f"Background work took {background / seen.stretch.cpus_used:.0%} of the CPU time."


def _reads(seen: Observation, time: Account, costs: Costs) -> Sentences:
    figures = [f"{costs['device_reads_per_op']:.2g} reads for each operation"] if "device_reads_per_op" in costs else []
    figures += [f"{show_micros(costs['device_read_us'])} each"] if "device_read_us" in costs else []
    figures.append(f"{seen.demand.threads * time[State.READS]:.1f} at once")
    yield f"Threads waited for the drive {time[State.READS]:.0%} of the time: {', '.join(figures)}."


def _device_read(seen: Observation, time: Account, costs: Costs) -> Sentences:
    yield from _reads(seen, time, costs)
    drive, reads, size = seen.machine.drive, seen.stretch.reads_per_sec, seen.stretch.read_bytes_per_sec
    if drive.reads_per_sec and drive.read_bytes_per_sec and reads and size:
        used = max(reads / drive.reads_per_sec, size / drive.read_bytes_per_sec)
        peak = f"{drive.reads_per_sec:,.0f} reads/s and {drive.read_bytes_per_sec / 1e6:,.0f} MB/s"
        verdict = "so the drive is saturated" if used >= _SATURATED else "so the drive is not saturated"
        if used >= _SATURATED and drive.reads_were_bound_by_cpu:
            verdict = "but fio was limited by its CPUs, so the drive may have more to give"
        yield f"fio reached {peak} on this drive. The step used {used:.0%} of that, {verdict}."
    if drive.read_us:
        yield f"A single read took fio {show_micros(drive.read_us)}."


def _written(seen: Observation) -> Sentences:
    if written := seen.stretch.device_rate("written_bytes"):
        peak = seen.machine.drive.written_bytes_per_sec
        of_fio = f", which is {written / peak:.0%} of what fio wrote" if peak else ""
        yield f"The drive wrote {written / 1e6:,.1f} MB/s{of_fio}."


def _device_write(seen: Observation, time: Account, costs: Costs) -> Sentences:
    yield f"Threads waited {time[State.WRITES]:.0%} of the time for the kernel to accept their writes."
    yield from _written(seen)


def _sync(seen: Observation, time: Account, costs: Costs) -> Sentences:
    figures = ""
    if "sync_us" in costs:
        group = seen.ops_per_sec / costs["syncs_per_sec"]
        figures = f": each sync took {show_micros(costs['sync_us'])}, and served {group:.1f} operations"
    yield f"Threads waited for syncs {time[State.SYNCS]:.0%} of the time{figures}."
    if sync_us := seen.machine.drive.sync_us:
        yield f"A sync took fio {show_micros(sync_us)} on this drive, which allows {1e6 / sync_us:,.0f} syncs a second."


def _stalls(seen: Observation, time: Account) -> Sentences:
    count, reported = seen.logged_stalls.total(), seen.reported_stall_share
    stalled = time[State.STALLS] if reported is None else reported
    is_timed = reported is not None or (seen.demand.writes and seen.stretch.has_threads)
    because = f", mostly because {STALL_CAUSES[seen.stall_cause].in_a_report}" if seen.stall_cause else ""
    if stalled >= 0.02 and seen.waited_for_compaction:
        yield f"Unpaced, the threads waited for flushes and compactions {stalled:.0%} of the time."
    elif stalled >= 0.02:
        yield f"RocksDB stalled writes for {stalled:.0%} of the time{because}."
    elif count and not is_timed:
        yield f"The step's LOG shows {counted(count, 'write stall')} of unknown length{because}."


def _write_stall(seen: Observation, time: Account, costs: Costs) -> Sentences:
    yield from _stalls(seen, time)
    if seen.stretch.has_threads:
        yield f"Flushes and compactions kept {background_cpus(seen, time):.1f} of {counted(seen.cpus, 'CPU')} busy."
    yield from _written(seen)


def _memory(seen: Observation, time: Account, costs: Costs) -> Sentences:
    if swapped := seen.stretch.rate("swapped_bytes"):
        yield f"The host swapped {show_bytes(swapped)} a second."
    if limit := seen.stretch.last.get("memory_limit_bytes"):
        size = show_bytes(seen.metrics.get("database_bytes", 0))
        yield f"A cgroup allows {show_bytes(limit)} of memory, and the database has {size}."
        yield f"Of the data that was read, {seen.reread_share:.0%} had been in the page cache and was evicted."
    yield from _reads(seen, time, costs)


def _contention(seen: Observation, time: Account, costs: Costs) -> Sentences:
    cpus = f"{seen.stretch.cpus_used:.1f} of {counted(seen.cpus, 'CPU')}"
    yield f"Threads waited for each other {time[State.LOCKS]:.0%} of the time, and kept only {cpus} busy."
    if seen.demand.writes:
        yield "RocksDB lets only one group of writers write at a time."


def _rate_limit(seen: Observation, time: Account, costs: Costs) -> Sentences:
    reached = seen.share_of_asked_rate
    yield f"The step is paced by {seen.demand.rate_limit}" + (f", and reached {reached:.0%} of it." if reached else ".")
    if time[State.PACING]:
        yield f"Threads waited for their turn {time[State.PACING]:.0%} of the time."


def _throttled(seen: Observation, time: Account, costs: Costs) -> Sentences:
    for activity in sorted((State.QUOTA, State.STEAL), key=lambda activity: -time[activity]):
        if time[activity] >= 0.05:
            yield f"Threads were {activity} {time[activity]:.0%} of the time."
    if seen.heat_share >= 0.05:
        yield f"The CPUs slowed themselves down because of heat for {seen.heat_share:.0%} of the step."
    yield f"The program got {seen.stretch.cpus_used:.2f} of {counted(seen.cpus, 'CPU')}."


def _unknown(seen: Observation, time: Account, costs: Costs) -> Sentences:
    if seen.stretch.has_threads:
        largest = sorted((activity for activity in time if time[activity] >= 0.1), key=lambda activity: -time[activity])
        yield f"No cause stands out. Threads were {', '.join(f'{part} {time[part]:.0%}' for part in largest)}."
    else:
        yield f"The program kept {seen.stretch.cpus_used:.1f} of {counted(seen.cpus, 'CPU')} busy."
    if seen.may_be_spinning and share(time, "cpu") >= 0.5:
        yield "Writers spin while they wait for each other, so their CPU time may be contention and not work."


_OF_LIMITER: dict[Limiter, Callable[[Observation, Account, Costs], Sentences]] = {
    "cpu": _cpu,
    "device-read": _device_read,
    "device-write": _device_write,
    "sync": _sync,
    "write-stall": _write_stall,
    "memory": _memory,
    "contention": _contention,
    "rate-limit": _rate_limit,
    "throttled": _throttled,
    "unknown": _unknown,
}


def evidence_for(limiter: Limiter, seen: Observation, time: Account, costs: Costs) -> tuple[str, ...]:
    sentences = [*_OF_LIMITER[limiter](seen, time, costs), *_stalls(seen, time)]
    if time[State.NEIGHBOURS] >= DISTURBED_SHARE:
        others = f"Other programs used {seen.cpus_of_others:.1f} CPUs"
        sentences.append(f"{others}, and threads waited for them {time[State.NEIGHBOURS]:.0%} of the time.")
    if not seen.stretch.has_threads:
        if seen.cpus_of_others > 0.25 * seen.cpus:
            sentences.append(f"Other programs and the kernel used {seen.cpus_of_others:.1f} CPUs.")
        sentences.append("The samples have no counts for each thread, so only the whole process was judged.")
    return tuple(dict.fromkeys(sentences))
