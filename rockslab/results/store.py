"""A run's folder. docs/results.md describes the format."""

import hashlib
import json
import os
import re
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rockslab import VERSION
from rockslab.build.recipe import Build
from rockslab.engines.engine import Work
from rockslab.errors import LabError
from rockslab.host.files import sha256
from rockslab.model import Model
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan
from rockslab.plan.request import Request
from rockslab.redaction import redacted
from rockslab.results import older_formats
from rockslab.results.folders import FORMAT_VERSION, label_of, label_slug, run_path, slug
from rockslab.text import user_path

_TIME_IN_ID = "%Y%m%dT%H%M%SZ"
_Record = TypeVar("_Record", bound=Model)


class Run(Model):
    format_version: int = FORMAT_VERSION
    rockslab_version: str = VERSION
    id: str
    uuid: str = ""
    """It tells apart two runs that have one `id`, such as those of two control nodes."""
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
        name = f"{now:{_TIME_IN_ID}}-{label_slug(request.settings.label or default)}"
        return cls(id=name, uuid=str(uuid.uuid4()), started=f"{now:%FT%TZ}", hosts=tuple(hosts), request=request)

    def with_folder(self, root: Path) -> "Run":
        """Make the run's folder. If another run has that name, this one takes the next free second."""
        root.mkdir(parents=True, exist_ok=True)
        moment = datetime.strptime(self.id.partition("-")[0], _TIME_IN_ID)
        while True:
            with suppress(FileExistsError):
                path = root / f"{moment:{_TIME_IN_ID}}-{label_of(self.id)}"
                path.mkdir()
                return self.but(id=path.name)
            moment += timedelta(seconds=1)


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
    write_text(path, json.dumps(redacted(value), indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise LabError(f"{path} cannot be read ({error}). Restore it from a copy.") from None
    return in_known_format(document, str(path))


def in_known_format(document: Any, origin: str) -> Any:
    if isinstance(document, dict) and (version := document.get("format_version", 1)) != FORMAT_VERSION:
        raise LabError(f"{origin} has format {version}, and this rockslab reads up to {FORMAT_VERSION}. Upgrade it.")
    return document


def read_record(model: type[_Record], bring_up_to_date: Callable[[Any], Any], document: Any, origin: str) -> _Record:
    # A document that has the wrong shape is left as it is, so that the model can say what is wrong with it.
    with suppress(AttributeError, KeyError, TypeError):
        document = bring_up_to_date(document)
    return model.read_stored(document, origin)


def read_run(document: Any, origin: str) -> Run:
    run = read_record(Run, older_formats.run, document, origin)
    return run.but(works=tuple(map(older_formats.labelled_work, run.works)))


class HostFolder(NamedTuple):
    name: str
    path: Path

    def record(self) -> HostRecord | None:
        """None for a host that never started."""
        if not (self.path / "plan.json").exists():
            return None
        parts = {part: read_json(self.path / f"{part}.json") for part in HostRecord.model_fields}
        if isinstance(parts["builds"], dict):  # Its keys are titles, so only its values tell a build from a new key.
            parts["builds"] = {key: value for key, value in parts["builds"].items() if isinstance(value, dict)}
        return read_record(HostRecord, older_formats.host_record, parts, str(self.path))

    def save_record(self, record: HostRecord) -> None:
        for part, value in record.plain().items():
            write_json(self.path / f"{part}.json", value)

    def status(self) -> Status:
        path = self.path / "status.json"
        return Status.read_stored(read_json(path), str(path)) if path.exists() else Status()

    def save_status(self, status: Status) -> None:
        write_json(self.path / "status.json", status.plain())

    def hashes(self) -> dict[str, str]:
        """The raw files that belong to the run, each with its SHA-256."""
        path = self.path / "hashes.json"
        hashes = read_json(path)
        if not isinstance(hashes, dict):
            raise LabError(f"{path} is no list of hashes. Restore it from a copy.")
        return {name: digest for name, digest in hashes.items() if name.startswith("raw/")}

    def raw_folders(self) -> dict[tuple[str, int], Path]:
        """By step and attempt: those in `hashes.json`, or without that list, those that have a step's name."""
        try:
            names = list(self.hashes())
        except LabError:
            names = [path.relative_to(self.path).as_posix() for path in self.path.glob("raw/*/outcome.json")]
        steps = filter(None, (re.fullmatch(r"(raw/([\w-]+)(?:\.([1-9]\d*))?)/outcome\.json", name) for name in names))
        return {(step[2], int(step[3] or 1)): self.path / step[1] for step in steps}


class RunFolder(NamedTuple):
    path: Path

    def run(self) -> Run:
        path = self.path / "run.json"
        return read_run(read_json(path), str(path))

    def save_run(self, run: Run) -> None:
        write_json(self.path / "run.json", run.plain())

    def host(self, name: str) -> HostFolder:
        return HostFolder(name, self.path / folder_name(name))


def find_run(name: str, root: Path) -> RunFolder:
    return RunFolder(run_path(name, root))


def _mark(folder: RunFolder) -> Path:
    state = user_path(os.environ.get("XDG_STATE_HOME") or "~/.local/state")
    name = hashlib.sha256(os.fsencode(folder.path.resolve()) + sha256(folder.path / "run.json").encode()).hexdigest()
    return state / "rockslab/begun" / name[:32]


def mark_as_own(folder: RunFolder) -> None:
    """Without the mark, as with a home that cannot be written, a resume only takes the checks."""
    with suppress(OSError):
        mark = _mark(folder)
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def is_own(folder: RunFolder) -> bool:
    """Whether this control node began the run. One from elsewhere is not trusted to name programs."""
    return _mark(folder).exists()
