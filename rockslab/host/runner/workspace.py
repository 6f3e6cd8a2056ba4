"""Scratch folders for databases. The lab deletes only a folder that it made and marked."""

import contextlib
import ctypes
import os
import shutil
from typing import Iterable, Iterator

from rockslab.host import Json, Refusal, libc
from rockslab.host.disks.filesystems import mount_of
from rockslab.host.files import read

MARK = ".rockslab-scratch"
_CLONE_NEWNS = 0x20000
_MS_NOSUID_NODEV = 2 | 4
_MS_REC_SLAVE = 0x4000 | 0x80000


def mount_private_tmpfs(path: str, size_bytes: int) -> None:
    """Mount a tmpfs that only this process and its children see. It ends with them, however they end."""
    libc.call("unshare", _CLONE_NEWNS)
    libc.call("mount", b"none", b"/", None, ctypes.c_ulong(_MS_REC_SLAVE), None)
    arguments = (b"rockslab", os.fsencode(path), b"tmpfs", ctypes.c_ulong(_MS_NOSUID_NODEV))
    options = b"mode=0700,size=%d" % size_bytes
    try:
        libc.call("mount", *arguments, options + b",noswap")
    except OSError:  # `noswap` needs Linux 6.4.
        libc.call("mount", *arguments, options)


def can_mount() -> bool:
    child = os.fork()
    if child == 0:
        try:
            mount_private_tmpfs("/tmp", 4096)
        except OSError:
            os._exit(1)
        os._exit(0)
    return os.waitpid(child, 0)[1] == 0


def check(place: Json) -> None:
    """Refuse to go on when a place is not on the filesystem that the plan meant."""
    mount = mount_of(place["path"])
    wanted = (place["path"], "tmpfs") if place["tmpfs_bytes"] else (place["mount_point"], place["fstype"])
    if (mount["mount_point"], mount["fstype"]) != wanted:
        raise Refusal(
            f"{place['path']} should be on the {wanted[1]} filesystem at {wanted[0]}, but is on the "
            f"{mount['fstype']} filesystem at {mount['mount_point']}. Mount it again and resume the run."
        )


@contextlib.contextmanager
def made(place: Json) -> Iterator[None]:
    path = place["path"]
    if not place["tmpfs_bytes"]:
        check(place)
    remove(path)
    if os.path.lexists(path):
        raise Refusal(f"{path} exists and the lab did not make it. Move it away and run again.")
    os.mkdir(path, 0o700)
    with open(os.path.join(path, MARK), "w", encoding="utf-8") as mark:
        mark.write(os.path.basename(path))
    try:
        if place["tmpfs_bytes"]:
            mount_private_tmpfs(path, place["tmpfs_bytes"])
        os.mkdir(os.path.join(path, "db"))
        yield
    finally:
        if place["tmpfs_bytes"] and os.path.ismount(path):
            libc.call("umount2", os.fsencode(path), 2)
        remove(path)


def refuse_mounts_inside(path: str) -> None:
    if any(os.path.ismount(folder) for folder, _, _ in os.walk(path)):
        raise Refusal(f"Something is mounted inside {path}, so it was not deleted. Unmount it and run again.")


def is_scratch(path: str) -> bool:
    name = os.path.basename(path)
    return bool(name) and not os.path.islink(path) and read(os.path.join(path, MARK)) == name


def remove(path: str) -> None:
    """Delete a scratch folder, and do nothing to any other. The mark goes last, so that a retry still finds it."""
    if not is_scratch(path):
        return
    refuse_mounts_inside(path)
    for entry in os.scandir(path):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.name != MARK:
            os.unlink(entry.path)
    os.unlink(os.path.join(path, MARK))
    os.rmdir(path)


def save_database(place: Json, immutable: Iterable[str]) -> None:
    """Put a loaded database aside, so that each measurement starts from the same state without loading again."""
    _copy(place, "db", "loaded", immutable)


def restore_database(place: Json, immutable: Iterable[str]) -> None:
    _copy(place, "loaded", "db", immutable)


def _copy(place: Json, source: str, target: str, immutable: Iterable[str]) -> None:
    """Files that are never changed, only deleted, are linked: that takes no time and no space."""
    suffixes = tuple(immutable)

    def copy_file(path: str, copy: str) -> None:
        try:
            (os.link if path.endswith(suffixes) else shutil.copyfile)(path, copy)
        except PermissionError:  # A filesystem without hard links.
            shutil.copyfile(path, copy)

    check(place)
    source, target = (os.path.join(place["path"], name) for name in (source, target))
    if os.path.exists(target):
        refuse_mounts_inside(target)
        shutil.rmtree(target)
    shutil.copytree(source, target, copy_function=copy_file)
