"""Which options are in force, in a LOG in which the database is opened several times or the header is repeated."""

from rockslab.engines.rocksdb.log_summary.header import Header
from rockslab.engines.rocksdb.option_values import FILTER, Options
from rockslab.engines.rocksdb.options_file import OptionsFile


class Openings:
    def __init__(self, beside: OptionsFile | None) -> None:
        """The OPTIONS file fills the gaps of the LOG."""
        self._beside = beside
        self._names_in_file = list(beside.families) if beside else []
        self.in_force = self.being_read = Header(self._names_in_file)
        """The first is the one under which the work so far was done."""

    def begin_header(self, release: str, time: float) -> None:
        self.being_read = Header(self._names_in_file, release, time)

    @property
    def latest(self) -> Header:
        """A rolled LOG repeats its first header, without the families' names and without later changes."""
        is_repeated = self.in_force.named and not self.being_read.named
        return self.in_force if is_repeated else self.being_read

    @property
    def have_changed(self) -> bool:
        return self.latest is not self.in_force and self.latest.differs_from(self.in_force)

    def family_names(self) -> list[str]:
        return [*self.in_force.families(), *self._names_in_file]

    def options_of(self, family: str) -> Options:
        """The LOG wins, because the file may be of a later start. But only the file gives the size of a filter."""
        of_file = self._beside.options_of(family) if self._beside and family in self._names_in_file else {}
        logged = self.in_force.options_of(family)
        if of_file.get(FILTER, "").startswith(f"{logged.get(FILTER)}:"):
            del logged[FILTER]
        return of_file | logged

    def write_buffer_bytes(self, family: str) -> int:
        """0 if it is unknown."""
        of_file = self._beside.families.get(family, {}) if self._beside else {}
        return int(self.in_force.value_of(family, "write_buffer_size") or of_file.get("write_buffer_size", "0"))
