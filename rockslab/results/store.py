"""A run's folder. docs/results.md describes the format."""

import hashlib
import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from rockslab import VERSION
from rockslab.build.git import without_credentials
from rockslab.build.recipe import Build
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan
from rockslab.plan.request import Request
from rockslab.results.folders import run_path, slug

FORMAT_VERSION = 1


class Run(Model):
    format_version: int = FORMAT_VERSION
    rockslab_version: str = VERSION
    id: str
    started: str
    hosts: tuple[str, ...]
    request: Request
    works: tuple[Work, ...] = ()
    """As sized for all hosts."""

    @classmethod
    def begin(cls, request: Request, hosts: list[str]) -> "Run":
        now = datetime.now(UTC)
        suites = {scenario.suite for scenario in request.scenarios.values()}
        default = next(iter(request.scenarios)) if len(request.scenarios) == 1 else "-".join(sorted(suites))
        name = slug(request.settings.label or default) or "run"
        return cls(id=f"{now:%Y%m%dT%H%M%SZ}-{name}", started=f"{now:%FT%TZ}", hosts=tuple(hosts), request=request)

    def without_secrets(self) -> "Run":
        request = self.request
        repo = without_credentials(request.settings.rocksdb_repo)
        pins = {name: tuple(pin.but(repo=repo) for pin in pins) for name, pins in request.pins.items()}
        settings = request.settings.but(rocksdb_repo=repo)
        works = tuple(work.but(settings=settings) for work in self.works)
        return self.but(request=request.but(settings=settings, pins=pins), works=works)


class Status(Model):
    """How far a host came."""

    state: str = "not started"
    """running, finished, stopped, lost, failed or unreachable."""
    error: str = ""


class HostRecord(Model):
    """What is known of a host before its first step."""

    facts: Facts
    builds: dict[str, Build]
    plan: Plan


def folder_name(host: str) -> str:
    """The host's name where that is a safe name for a folder, and else one that no other host has."""
    safe = slug(host)
    taken = safe in ("run.json", "results.json", "results.csv", "report.html", "comparison.html")
    return safe if safe == host and not taken else f"{safe}-{hashlib.sha256(host.encode()).hexdigest()[:8]}".lstrip("-")


def write_text(path: Path, text: str) -> None:
    """All or nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        part.write_text(text, encoding="utf-8", newline="")
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise LabError(f"{path} cannot be read ({error}). Restore it from a copy.") from None


class HostFolder(NamedTuple):
    name: str
    path: Path

    def record(self) -> HostRecord | None:
        """None for a host that never started."""
        if not (self.path / "plan.json").exists():
            return None
        parts = {part: read_json(self.path / f"{part}.json") for part in HostRecord.model_fields}
        return HostRecord.read(parts, str(self.path))

    def save_record(self, record: HostRecord) -> None:
        for part, value in record.plain().items():
            write_json(self.path / f"{part}.json", value)

    def status(self) -> Status:
        path = self.path / "status.json"
        return Status.read(read_json(path), str(path)) if path.exists() else Status()

    def save_status(self, status: Status) -> None:
        write_json(self.path / "status.json", status.plain())

    def raw_folders(self) -> dict[tuple[str, int], Path]:
        """By step and attempt."""
        found = {}
        for outcome in self.path.glob("raw/*/outcome.json"):
            step, _, attempt = outcome.parent.name.partition(".")
            found[step, int(attempt) if attempt.isdigit() else 1] = outcome.parent
        return found


class RunFolder(NamedTuple):
    path: Path

    def run(self) -> Run:
        path = self.path / "run.json"
        stored = read_json(path)
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise LabError(f"{path} has format {version}, and this rockslab reads up to {FORMAT_VERSION}. Upgrade it.")
        return Run.read(stored, str(path))

    def save_run(self, run: Run) -> None:
        write_json(self.path / "run.json", run.without_secrets().plain())

    def host(self, name: str) -> HostFolder:
        return HostFolder(name, self.path / folder_name(name))


def find_run(name: str, root: Path) -> RunFolder:
    return RunFolder(run_path(name, root))
