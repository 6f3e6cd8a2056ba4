"""Holds the kernel's knobs at `values` for a whole job, and then puts the old ones back.

The old values are in a journal on disk before the first write, so they can always be put back.
Drives are found anew under `volumes`, since their names may have changed before a run is resumed.
"""

import contextlib
import glob
import os
from typing import Dict, Iterator, List

from rockslab.host import Json, Refusal
from rockslab.host.conditions import Scope
from rockslab.host.files import read, read_json, write_json
from rockslab.host.probe import knobs
from rockslab.host.runner import workspace

_JOURNAL = "tuning.json"


@contextlib.contextmanager
def around_job(arguments: Json, job: Scope) -> Iterator[None]:
    files = knobs.of_host()
    for volume in arguments["volumes"]:
        workspace.check(dict(volume, tmpfs_bytes=0))
        for knob, paths in knobs.under(volume["path"]).items():
            files.setdefault(knob, []).extend(paths)
    for knob in arguments["values"]:
        if not files.get(knob):
            raise Refusal(f"The host no longer offers the setting {knob}. Start a new run.")
    with _changed(job.folder, {path: value for knob, value in arguments["values"].items() for path in files[knob]}):
        yield


def recover(arguments: Json, folder: str) -> None:
    try:
        _restore(folder)
    except Refusal as refusal:
        # The end of this log becomes the run's error.
        with open(folder + "/runner.log", "a", encoding="utf-8") as log:
            print(refusal, file=log)


def owed_by_all(jobs_dir: str) -> Dict[str, str]:
    folders = glob.glob(os.path.join(glob.escape(jobs_dir), "*"))
    return {path: old for folder in folders for path, old in _owed(folder).items()}


@contextlib.contextmanager
def _changed(folder: str, values: Dict[str, str]) -> Iterator[None]:
    """Hold files at these values. The journal is kept in `folder`."""
    _restore(folder)
    old = [(file, knobs.value(file)) for path in values for file in (path, *_side_effects(path))]
    write_json(os.path.join(folder, _JOURNAL), {"boot": _boot(), "old": [pair for pair in old if pair[1]]})
    with _restored_at_death(folder):
        try:
            for path, value in values.items():
                try:
                    _set(path, value)
                except OSError as error:
                    reason = error.strerror or error
                    raise Refusal(f"{path} did not take the value {value}: {reason}. Change `tuning`.") from None
            yield
        finally:
            _restore(folder)


@contextlib.contextmanager
def _restored_at_death(folder: str) -> Iterator[None]:
    """A second process waits for this one to die. It shares the host's lock, so no run starts before it is done."""
    death, life = os.pipe()
    guard = os.fork()
    if guard == 0:
        try:
            os.close(life)
            os.setsid()
            if not os.read(death, 1):
                _restore(folder)
        except Refusal as refusal:
            print(refusal, flush=True)
        finally:
            os._exit(0)
    try:
        yield
    finally:
        os.write(life, b".")
        os.waitpid(guard, 0)
        os.close(life)
        os.close(death)


def _restore(folder: str) -> None:
    failed = []
    for path, old in _owed(folder).items():
        try:
            _set(path, old)
        except FileNotFoundError:  # The drive was removed.
            continue
        except OSError as error:
            failed.append(f"echo {old} > {path}  # {error.strerror or error}")
    if failed:
        raise Refusal("Some tuning could not be undone. Run as root:\n" + "\n".join(failed))
    with contextlib.suppress(FileNotFoundError):
        os.unlink(os.path.join(folder, _JOURNAL))


def _owed(folder: str) -> Dict[str, str]:
    """The old values, by file. A reboot has reset every knob, and may have given a drive's name to another."""
    journal = read_json(os.path.join(folder, _JOURNAL))
    return dict(journal["old"]) if journal and journal["boot"] == _boot() else {}


def _set(path: str, value: str) -> None:
    if knobs.value(path) != value:
        with open(os.open(path, os.O_WRONLY | os.O_TRUNC), "w", encoding="ascii") as file:
            file.write(value)
    if knobs.value(path) != value:
        raise OSError(f"it holds {knobs.value(path)}")


def _side_effects(path: str) -> List[str]:
    """Settings that the kernel resets when this one is written."""
    if path.endswith("/queue/scheduler"):
        return [os.path.join(os.path.dirname(path), "nr_requests")]
    return ["/proc/sys/vm/min_free_kbytes"] if path.endswith("/transparent_hugepage/enabled") else []


def _boot() -> str:
    return read("/proc/sys/kernel/random/boot_id")
