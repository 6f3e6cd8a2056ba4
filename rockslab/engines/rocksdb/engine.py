"""What every engine does that is linked with the lab's build of RocksDB."""

import re
from pathlib import Path

from rockslab.build.recipe import Build
from rockslab.engines.abilities import RecordsOptions, VetsBuilds
from rockslab.engines.engine import Engine, Placement
from rockslab.engines.rocksdb.options import in_force
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation


class RocksDbEngine(Engine, VetsBuilds, RecordsOptions):
    def vet(self, build: Build) -> None:
        """Upstream's build silently leaves a library out when its header is missing."""
        for needed in build.needs:
            self.vet(needed)
        if not build.commit:
            return
        supported = build.facts.get("supported libraries", "").lower().replace("zlib", "z").split()
        linked = build.facts["libraries"]
        missing = [name for name in ("gflags", "jemalloc", *supported) if not re.search(rf"\blib{name}[._]", linked)]
        if missing:
            raise LabError(
                f"{build.title} was built without lib{', lib'.join(missing)}, so its numbers would mislead. "
                "Install their development packages and run again."
            )
        if build.facts["assertions"] == "on":
            raise LabError(f"{build.title} came out with assertions on. Its Makefile must honour -DNDEBUG.")

    def options_in_force(self, raw_folder: Path, flags: dict[str, str], build: Build) -> dict[str, str]:
        return in_force(raw_folder / "OPTIONS")


def files_to_keep(folder: str, subfolder: str = "") -> dict[str, tuple[str, str]]:
    """For `Command.keep`."""
    return {"LOG": (folder, f"{subfolder}LOG"), "OPTIONS": (folder, f"{subfolder}OPTIONS-*[0-9]")}


def assertions_deviation(placement: Placement) -> list[Deviation]:
    """Until its build can be asked, a distribution's RocksDB is taken to have them on."""
    build = placement.build
    has_assertions = build.facts["assertions"] == "on" if build.built else placement.pin.kind == "system"
    return [Deviation.of("build", "release", "built with assertions", Because.ASSERTIONS())] if has_assertions else []


def checked_double(text: str) -> str:
    """The value of a flag that takes any number."""
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise LabError(f"{text!r} is not a number, such as 0.5.")
    return text
