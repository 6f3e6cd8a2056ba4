"""What `results.json` holds. It stands in for raw files that are missing or empty."""

from functools import cached_property
from pathlib import Path

from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.results.model import HostResults, Measurement
from rockslab.results.store import Status, read_json


class _Host(Status):
    steps_left: tuple[str, ...] = ()


class _Document(Model):
    hosts: dict[str, _Host]
    measurements: tuple[Measurement, ...]
    baselines: tuple[Measurement, ...] = ()


class StoredResults:
    """The file is read only when it is needed, and then once for all hosts."""

    def __init__(self, run_path: Path) -> None:
        self.path = run_path / "results.json"

    @cached_property
    def document(self) -> _Document | None:
        """None if the file is missing or cannot be read."""
        try:
            return _Document.read_stored(read_json(self.path), str(self.path))
        except LabError:
            return None

    def of_host(self, name: str) -> HostResults | None:
        """None for a host that had measured nothing."""
        if not self.document or name not in self.document.hosts:
            return None
        host = self.document.hosts[name]
        results = HostResults(
            name=name,
            status=Status(state=host.state, error=host.error),
            record=None,
            steps_left=host.steps_left,
            measurements=tuple(found for found in self.document.measurements if found.host == name),
            baselines=tuple(found for found in self.document.baselines if found.host == name),
            from_stored=True,
        )
        return results if results.measurements or results.baselines else None
