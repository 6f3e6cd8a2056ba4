"""Who has a device or a folder open. Devices are compared by number, since a container has its own nodes for them."""

import contextlib
import fcntl
import glob
import os
import re
import stat
import struct
import threading
from typing import Iterator, List, Optional, Set, Tuple

from rockslab.host import Refusal
from rockslab.host.files import read

# They open every drive for a moment, to look at it.
_ONLOOKERS = ("systemd-udevd", "(udev-worker)", "udevd", "smartd", "udisksd")
PATIENCE_SECONDS = 60
_LOOP_GET_STATUS64 = 0x4C05
_LOOP_INFO64 = struct.Struct("=16xQ208x")  # Only lo_rdevice is read.

Device = Tuple[int, str]
"""`stat.S_IFBLK` or `stat.S_IFCHR`, and major:minor."""


def title(pid: str) -> str:
    return f"{read(f'/proc/{pid}/comm')} (process {pid})"


def processes(devices: Set[Device]) -> List[str]:
    """The processes that have one of the devices open or mapped. A `Refusal` if some process cannot be examined."""
    titles: List[str] = []
    doubts: List[str] = []
    remaining = [pid for pid in os.listdir("/proc") if pid.isdigit()]

    def search() -> None:
        while remaining:
            pid = remaining[-1]
            try:
                if devices.intersection(map(_device_at, _links(pid))) and read(f"/proc/{pid}/comm") not in _ONLOOKERS:
                    titles.append(title(pid))
            except (FileNotFoundError, ProcessLookupError):
                pass  # It has ended.
            except OSError as error:
                # Some sandboxes hide their init even from root. To count that as a use would refuse every drive.
                if pid != "1":
                    doubts.append(f"the open files of {title(pid)} cannot be listed: {error.strerror}")
            remaining.pop()

    # The status of a file on a dead network filesystem never comes.
    searcher = threading.Thread(target=search, daemon=True)
    searcher.start()
    searcher.join(PATIENCE_SECONDS)
    doubts += [f"an open file of {title(pid)} gave no answer in {PATIENCE_SECONDS} s" for pid in remaining[-1:]]
    if doubts and not titles:
        raise Refusal(doubts[0])
    return sorted(titles)


def processes_in(folder: str) -> List[str]:
    """The processes that have a file open, their working directory or their program in a folder."""
    links = glob.glob("/proc/[0-9]*/fd/*") + glob.glob("/proc/[0-9]*/cwd") + glob.glob("/proc/[0-9]*/exe")
    users = set()
    for link in links:
        with contextlib.suppress(OSError):  # It was closed after it was listed.
            if (os.readlink(link) + "/").startswith(folder + "/"):
                pid = link.split("/")[2]
                users.add((read(f"/proc/{pid}/comm"), pid))
    return [f"{program} (process {pid})" for program, pid in sorted(users) if program not in _ONLOOKERS]


def _links(pid: str) -> Iterator[str]:
    folder = f"/proc/{pid}"
    descriptors = [f"{folder}/fd/{name}" for name in os.listdir(folder + "/fd")]
    # When the first thread of a process has ended, only the other threads show its files.
    yield from descriptors or glob.glob(folder + "/task/*/fd/*")
    for start, end in re.findall(r"^0*(\w+)-0*(\w+) ...s ", read(folder + "/maps"), re.MULTILINE):
        yield f"{folder}/map_files/{start}-{end}"


def _device_at(link: str) -> Optional[Device]:
    try:
        if not os.readlink(link).startswith("/"):
            return None  # A socket or a pipe.
    except FileNotFoundError:
        return None  # It was closed after it was listed.
    try:
        status = os.stat(link)
    except OSError:
        return None  # The link could be read, so this is a stale network file or a file of another user's FUSE.
    return stat.S_IFMT(status.st_mode), _spelled(status.st_rdev)


def loop_devices(devices: Set[Device]) -> List[str]:
    """The loop devices that are built on one of the devices. The kernel lists them as no holder."""
    loops = []
    for path in sorted(glob.glob("/sys/block/loop*/loop/backing_file")):
        node, backing = "/dev/" + path.split("/")[3], read(path)
        numbers = []
        with contextlib.suppress(OSError):  # The path belongs to another mount namespace.
            status = os.stat(backing)
            if stat.S_ISREG(status.st_mode):
                continue
            numbers.append(status.st_rdev)
        with contextlib.suppress(OSError), open(node, "rb", buffering=0) as loop:  # It was detached meanwhile.
            numbers = list(_LOOP_INFO64.unpack(fcntl.ioctl(loop, _LOOP_GET_STATUS64, bytes(_LOOP_INFO64.size))))
        loops += [node for number in numbers if (stat.S_IFBLK, _spelled(number)) in devices]
    return loops


def _spelled(number: int) -> str:
    return f"{os.major(number)}:{os.minor(number)}"
