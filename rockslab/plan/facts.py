"""What rockslab/host/probe.py found."""

from typing import Any

from rockslab.model import Model


class Volume(Model):
    """A folder in which databases may be put, and what lies under it."""

    offer: str
    """Why it is on offer: `data_dir`, `wal_dir`, `inventory`, `default` or `shm`."""
    path: str
    kind: str
    """What it really is: a kind of storage, or `unknown`."""
    promised_kind: str = ""
    """What the inventory calls it."""
    own_mount: bool = False
    """It must be a mount point."""
    exists: bool = True
    writable: bool = True
    free_bytes: int
    mount_point: str = "/"
    fstype: str = ""
    source: str = ""
    options: str = ""
    device: str = ""
    drives: tuple[str, ...] = ()


class Facts(Model):
    hostname: str = ""
    os: str = ""
    kernel: str = ""
    architecture: str = ""
    cpu_model: str = ""
    cores: int
    threads: int
    virtual: bool = False
    memory_bytes: int
    memory_available_bytes: int
    swap_bytes: int = 0
    open_files_limit: int = 0
    root: bool = False
    can_mount: bool = False
    volumes: tuple[Volume, ...]
    system: dict[str, Any] = {}
    """Settings that move a benchmark, tuned or not, by name."""
    drives: dict[str, dict[str, Any]] = {}
    """What is known of each drive under a volume."""
    groups: tuple[str, ...] = ()
    """The inventory's."""
    price: float | None = None
    """The inventory's, in any one currency."""
