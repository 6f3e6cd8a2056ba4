"""What `results.json` holds. It stands in for raw files that are missing or empty."""

from functools import cached_property
from pathlib import Path

from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.results import older_formats
from rockslab.results.model import HostResults, Measurement
from rockslab.results.store import Status, read_json, read_record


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
            return read_record(_Document, older_formats.results, read_json(self.path), str(self.path))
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
            measurements=tuple(measurement for measurement in self.document.measurements if measurement.host == name),
            baselines=tuple(baseline for baseline in self.document.baselines if baseline.host == name),
            from_stored=True,
        )
        return results if results.measurements or results.baselines else None
