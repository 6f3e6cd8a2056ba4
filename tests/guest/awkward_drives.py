"""Drives as real servers have them, for a guest of their own."""

from dataclasses import dataclass
from pathlib import Path

from tests.guest.machine import Drive


class Failing(Drive):
    """One sector near its end cannot be read. Writes to it succeed."""

    def qemu_arguments(self, file: Path) -> list[str]:
        rule = file.with_suffix(".conf")
        sector = (self.size_mib << 11) - 128
        rule.write_text(f'[inject-error]\nevent = "read_aio"\niotype = "read"\nerrno = "5"\nsector = "{sector}"\n')
        return super().qemu_arguments(Path(f"blkdebug:{rule}:{file}"))


@dataclass(frozen=True)
class Namespace(Drive):
    """One of several behind a serial, in a multipath subsystem with two controllers. The first brings them along."""

    number: int = 1
    backed_by: int | None = None  # the number under which its file was made, if that is another

    @property
    def name(self) -> str:
        return f"{self.serial}-{self.backed_by or self.number}"

    @property
    def by_id(self) -> str:
        return f"{super().by_id}_{self.number}"

    def devices(self) -> list[str]:
        serial = self.serial
        subsystem = [f"nvme-subsys,id=sub{serial},nqn={serial}"]
        subsystem += [f"nvme,id={serial}{path},serial={serial},subsys=sub{serial}" for path in "ab"]
        namespace = f"nvme-ns,bus={serial}a,drive={self.name},nsid={self.number},shared=on"
        return [*subsystem, namespace] if self.number == 1 else [namespace]


class LargeSectors(Drive):
    def devices(self) -> list[str]:
        return [f"nvme,drive={self.name},serial={self.serial},logical_block_size=4096,physical_block_size=4096"]


class BehindRaidController(Drive):
    """It gives no rotation rate, so Linux says that it rotates."""

    @property
    def by_id(self) -> str:
        return f"/dev/disk/by-id/scsi-0DELL_PERC_H730P_{self.serial}"

    def devices(self) -> list[str]:
        volume = f"scsi-hd,bus=raid.0,drive={self.name},serial={self.serial},vendor=DELL,product=PERC H730P"
        return ["megasas,id=raid", volume]


FAILING = Failing("FAILING", 64)
TWINS = tuple(Namespace("TWIN", 128, number=number) for number in (1, 2, 3))
LARGE_SECTORS = LargeSectors("LARGE", 128)
RAID_VOLUME = BehindRaidController("VOLUME", 128)
AWKWARD = (FAILING, *TWINS, LARGE_SECTORS, RAID_VOLUME)
