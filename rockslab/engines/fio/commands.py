"""From a work and its target to fio's commands: a layout, the rounds to steady state if asked for, and the steps."""

from typing import Any, NamedTuple

from rockslab.engines.abilities import Target, TargetedWork
from rockslab.engines.engine import Needs, Placement, Work
from rockslab.engines.fio import options
from rockslab.engines.preconditioning import PreconditionVariables
from rockslab.engines.raw import Command
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation
from rockslab.host.runner.steady import MOST_ROUNDS
from rockslab.phrases import show_bytes
from rockslab.request.model import Step
from rockslab.templates import render_command

LAYOUT, PRECONDITION = "layout", "precondition"
_MIB = 1 << 20
_DEFAULTS = {"size": str(256 * _MIB), "bs": "4096", "ioengine": "libaio", "direct": "1", "iodepth": "1", "numjobs": "1"}
_FILL = _DEFAULTS | {"rw": "write", "bs": str(_MIB), "iodepth": "8"}
_LOG_SHARE = 4
"""A step that syncs appends to a file of its own, which is at most the data file's size divided by this."""
_GUESSED_BYTES_PER_SEC = 300e6


class _Job(NamedTuple):
    name: str
    flags: dict[str, str]
    step: Step


def _target(work: Work) -> Target:
    """Without a host there is no target, so a directory of unlimited size is assumed."""
    return work.target if isinstance(work, TargetedWork) else Target(scenario="", name="", room_bytes=2**62)


def _preconditions(work: Work) -> bool:
    return work.settings.of(PreconditionVariables).precondition and not _target(work).in_memory


def _written_size(work: Work) -> int:
    sizes = {int((_DEFAULTS | step.flags)["size"]) for step in work.steps.values()}
    if len(sizes) > 1:
        raise LabError("The steps differ in `size`, and they share one file. Set it once, in the scenario's `flags`.")
    return sizes.pop()


def _log_count(work: Work) -> int:
    return 0 if _target(work).drive else sum(options.syncs(step.flags) for step in work.steps.values())


def _size(work: Work) -> tuple[int, Finding | None]:
    """The bytes that the steps range over, and why, if that is not what the scenario says."""
    target, size, reason = _target(work), _written_size(work), None
    users_own = "size" in work.settings.flags
    if target.thresholds and not (users_own or target.in_memory):
        # A drive must not pass on a file that fits in its cache.
        written = (options.normalise(step.flags) for step in work.scenario.steps_of(work.engine).values())
        size, reason = max(size, *(int(flags.get("size", 0)) for flags in written)), Because.FOR_THRESHOLDS()
    if _preconditions(work) and target.dedicated and not users_own:
        size, reason = target.room_bytes, Because.PRECONDITIONED()
        if not target.drive:
            size = int(size * 0.9) - _log_count(work) * _written_size(work) // _LOG_SHARE
            size = max(size, target.room_bytes // 2)
    elif target.drive:
        if size > target.room_bytes:
            size, reason = target.room_bytes, Because.SMALL_DRIVE()
    elif work.settings.size != "published" and not users_own and size > (most := max(4 * _MIB, target.room_bytes // 2)):
        size, reason = most, Because.LITTLE_ROOM()
    whole = size // _MIB * _MIB
    return whole, reason if whole != _written_size(work) // _MIB * _MIB else None


def _log_size(work: Work) -> int:
    return min(_size(work)[0], _written_size(work)) // _LOG_SHARE


def _jobs(work: Work) -> list[_Job]:
    if reserved := {LAYOUT, PRECONDITION} & set(work.steps):
        raise LabError(f"The lab adds a step called {reserved.pop()!r} itself. Give yours another name.")
    size, steady = _size(work)[0], _preconditions(work)
    # A block that was never written is read without touching the medium.
    jobs = [_Job(LAYOUT, _FILL | {"size": str(size), "loops": "2" if steady else "1"}, Step(timed=False))]
    for name, step in work.steps.items():
        if missing := [flag for flag in ("rw", "runtime") if flag not in step.flags]:
            raise LabError(f"Step {name} has no flag `{missing[0]}`. Add it, as in `rw: randread` and `runtime: 60`.")
        flags = _DEFAULTS | step.flags | {"size": str(_log_size(work) if options.syncs(step.flags) else size)}
        if work.settings.threads and flags["rw"].startswith("rand"):
            flags["numjobs"] = str(work.settings.threads)
        if steady and flags["rw"] == "randwrite" and not options.syncs(flags):
            jobs.append(
                _Job(PRECONDITION, {flag: value for flag, value in flags.items() if flag != "ramp_time"}, Step())
            )
            steady = False
        jobs.append(_Job(name, flags, step))
    if steady:
        raise LabError("`precondition` repeats the random write step, and there is none. Add one with `rw: randwrite`.")
    return jobs


def needs(work: Work) -> Needs:
    jobs, size = _jobs(work), _size(work)[0]
    seconds = size * int(jobs[0].flags["loops"]) / _GUESSED_BYTES_PER_SEC
    for job in jobs[1:]:
        rounds = MOST_ROUNDS / 2 if job.name == PRECONDITION else 1
        seconds += rounds * (int(job.flags["runtime"]) + int(job.flags.get("ramp_time", 0)))
    buffers = max(int(job.flags["bs"]) * int(job.flags["iodepth"]) * int(job.flags["numjobs"]) for job in jobs)
    space = {} if _target(work).drive else {"data": size + _log_count(work) * _log_size(work)}
    return Needs(memory_bytes=64 * _MIB + buffers, space_bytes=space, seconds=seconds)


def _possible(flags: dict[str, str], in_memory: bool) -> tuple[dict[str, str], list[Deviation]]:
    """The flags that describe what will really happen."""
    if in_memory:
        changes, because = {"direct": "0", "ioengine": "psync", "iodepth": "1"}, Because.ON_TMPFS()
    elif flags["ioengine"] not in options.QUEUED_ENGINES:
        changes, because = {"iodepth": "1"}, Because.SYNCHRONOUS_IO()
    elif flags["ioengine"] == "libaio" and flags["direct"] == "0":
        changes, because = {"iodepth": "1"}, Because.BUFFERED_LIBAIO()
    else:
        return flags, []
    changed = [name for name in changes if flags[name] != changes[name]]
    return flags | changes, [Deviation.of(name, flags[name], changes[name], because) for name in changed]


def _shared_out(name: str, flags: dict[str, str]) -> dict[str, str]:
    """Each sequential job gets its own range. In a shared range, all jobs but the first would read from a cache."""
    jobs, block = int(flags["numjobs"]), int(flags["bs"])
    parts = 1 if flags["rw"].startswith("rand") else jobs
    if not (size := int(flags["size"]) // parts // block * block):
        raise LabError(f"Step {name} has no room for a block of {show_bytes(block)}. Raise the flag `size`.")
    return flags | {"size": str(size)} | ({"offset_increment": str(size)} if parts > 1 else {})


def plan(work: Work, placement: Placement) -> tuple[list[Command], list[Deviation]]:
    size, why_resized = _size(work)
    commands, deviations = [], []
    if why_resized:
        deviations.append(Deviation.of("size", str(_written_size(work)), str(size), why_resized))
    if work.settings.threads:
        deviations.append(Deviation.of("numjobs", "the scenario's", str(work.settings.threads), Because.YOU_SET_IT()))
    for number, job in enumerate(_jobs(work)):
        flags, changes = _possible(job.flags, in_memory=placement.kinds.get("data") == "tmpfs")
        commands.append(_command(work, number, job._replace(flags=_shared_out(job.name, flags)), placement))
        if job.name != LAYOUT:
            deviations += changes
    return commands, deviations


def _command(work: Work, number: int, job: _Job, placement: Placement) -> Command:
    target, flags = _target(work), job.flags
    in_memory = placement.kinds.get("data") == "tmpfs"
    appends = options.syncs(flags) and not target.drive
    conditions: dict[str, Any] = {"raw_drive": target.drive} if target.drive else {}
    if job.name == PRECONDITION:
        conditions["steady_state"] = {}
    argv = render_command(
        "fio.j2",
        program=placement.build.program("fio"),
        name=job.name,
        path=target.drive["device"] if target.drive else f"{placement.folders['data']}/{number if appends else 0}.fio",
        flags=flags,
        seed=placement.seed + 100 * number,
        is_layout=job.name == LAYOUT,
        appends=appends,
        syncs=options.syncs(flags),
        creates=not target.drive and (appends or job.name == LAYOUT),
    )
    return Command(
        step=f"{target.name} {job.name}".strip(),
        argv=argv,
        flags=flags,
        timed=job.step.timed,
        conditions=conditions,
        expect=_expectations(work, job, in_memory),
        published={} if in_memory else job.step.published,
        note=job.step.note,
    )


def _expectations(work: Work, job: _Job, in_memory: bool) -> dict[str, Any]:
    target, (size, why_resized) = _target(work), _size(work)
    meant = {}
    # Filling a larger drive is the same work, so that drives of all sizes can be compared.
    if why_resized == Because.PRECONDITIONED() and not options.syncs(job.flags):
        meant = {name: "the whole volume" for name in ("size", "offset_increment") if name in job.flags}
    return {
        "meant": meant,
        "job": job.name,
        "volume": target.name or "directory",
        "on": "raw drive" if target.drive else "tmpfs" if in_memory else "file",
        "share": size / max(target.room_bytes, 1),
        "thresholds": target.thresholds.get(job.name, {}),
    }
