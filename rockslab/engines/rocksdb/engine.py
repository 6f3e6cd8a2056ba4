"""What every engine does that is linked with the lab's build of RocksDB."""

import re
from pathlib import Path

from rockslab.build.recipe import Build
from rockslab.engines.abilities import RecordsOptions, VetsBuilds
from rockslab.engines.engine import Engine, Placement
from rockslab.engines.rocksdb import in_force, user_options
from rockslab.errors import LabError
from rockslab.findings.deviations import Because, Deviation
from rockslab.request.settings import Settings
from rockslab.request.variables import Feature


class RocksDbEngine(Engine, VetsBuilds, RecordsOptions):
    def vet(self, build: Build) -> None:
        """Upstream's build silently leaves a library out when its header is missing."""
        for needed in build.needs:
            self.vet(needed)
        if not build.commit:
            return
        supported = build.facts.get("supported libraries", "").lower().replace("lib", "").split()
        linked = build.facts["libraries"]
        missing = [name for name in ("gflags", "jemalloc", *supported) if not re.search(rf"\blib{name}[._]", linked)]
        if missing:
            raise LabError(
                f"{build.title} was built without lib{', lib'.join(missing)}, so its numbers would mislead. "
                "Install their development packages and run again."
            )
        if build.facts["assertions"] == "on":
            raise LabError(f"{build.title} came out with assertions on. Its Makefile must honour -DNDEBUG.")

    def features(self, steps: list[dict[str, str]], settings: Settings) -> set[Feature]:
        features = super().features(steps, settings)
        return features | {user_options.OPTIONS_FILE} if user_options.has_file(steps, settings) else features

    def release_named(self, settings: Settings) -> str:
        return user_options.release_named(settings)

    def options_in_force(self, raw_folder: Path, flags: dict[str, str], build: Build) -> dict[str, str]:
        return in_force.for_comparison(in_force.recorded(raw_folder))


def files_to_keep(folder: str, databases: int = 1) -> dict[str, tuple[str, str]]:
    """For `Command.keep`. Several databases lie in numbered subfolders, and have the same options."""
    first = "0/" if databases > 1 else ""
    kept = {"LOG": (folder, f"{first}LOG"), "OPTIONS": (folder, f"{first}OPTIONS-*[0-9]")}
    return kept | {f"LOG-{number}": (folder, f"{number}/LOG") for number in range(1, databases)}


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
