"""What rockslab/host/probe/survey.py found."""

from typing import Any

from rockslab.engines.abilities import Target
from rockslab.engines.engine import OwnDatabase
from rockslab.findings import Finding
from rockslab.findings.deviations import Deviation
from rockslab.model import Model
from rockslab.request.endurance import Endurance


class Volume(Model):
    """A folder in which databases may be put, and what lies under it."""

    offer: str
    """Where the folder comes from: `data_dir`, `wal_dir`, `inventory`, `default` or `shm`."""
    path: str
    kind: str
    """What the folder is really on: a kind of storage, or `unknown`."""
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
    named: bool = False
    """The user chose it, so its drives may be tuned and their logs read."""


class Tuning(Model):
    """What the runner does to the host, as rockslab/machine/tuning/ decided it."""

    of_host: dict[str, str] = {}
    of_drives: dict[str, str] = {}
    """Knobs of the drives under named volumes."""
    cpus: tuple[int, ...] = ()
    memory_policy: str = ""
    """An option of numactl."""
    drop_caches: bool = False
    trimmed: tuple[str, ...] = ()
    """Mount points."""
    drive_logs: bool = True
    packages: tuple[str, ...] = ()
    """The requirements of the tuning that the host lacks, as rockslab/build/requirements.py names them."""
    deviations: tuple[Deviation, ...] = ()


class Facts(Model):
    name: str = ""
    """The inventory's."""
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
    can_limit_memory: bool = True
    volumes: tuple[Volume, ...]
    system: dict[str, Any] = {}
    """Settings that move a benchmark, as they are during the run, tuned or not."""
    tuning: Tuning = Tuning()
    drives: dict[str, dict[str, Any]] = {}
    """What is known of each drive under a volume, and of each raw one."""
    targets: tuple[Target, ...] = ()
    """The volumes and raw drives that fio measures."""
    without_baseline: Finding | None = None
    """Why the host goes without the disk baseline that the run asks for."""
    groups: tuple[str, ...] = ()
    """The inventory's."""
    command_prefix: tuple[str, ...] = ()
    own_database: OwnDatabase = OwnDatabase()
    """The user's database that the run copies."""
    price: float | None = None
    """The inventory's, in any one currency."""
    endurance: Endurance = ""
    """The inventory's, of each drive under the data."""

    @property
    def findings(self) -> list[Finding]:
        return [self.without_baseline] if self.without_baseline else []

    @property
    def usable_threads(self) -> int:
        return len(self.tuning.cpus) or self.threads

    @property
    def usable_cores(self) -> int:
        return min(self.cores, self.usable_threads)
