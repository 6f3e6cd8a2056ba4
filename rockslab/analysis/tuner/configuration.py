"""The options that a search starts from: as the trials run with them, and as the user has them."""

from pathlib import Path
from typing import NamedTuple

from rockslab.analysis.tuner.memory import MemoryUse
from rockslab.analysis.tuner.moves import Move
from rockslab.build.releases import Version, version_of
from rockslab.engines import engine_named
from rockslab.engines.rocksdb import in_force, option_table
from rockslab.engines.rocksdb.option_values import CACHE, CACHE_CAPACITY, FILTER, Options, number, short_name
from rockslab.engines.rocksdb.options_edit import edited
from rockslab.engines.rocksdb.options_file import DEFAULT_FAMILY, file_text, read_file, text_of_file
from rockslab.engines.rocksdb.user_options import FILTERS_WITHOUT_BITS, user_options
from rockslab.findings.deviations import Because
from rockslab.metrics import DATABASE_BYTES
from rockslab.request.model import fraction
from rockslab.results.model import Measurement, Results

# RocksDB works these out from the sizes when they are 0, and writes the result down.
_DERIVED = ("arena_block_size", "max_compaction_bytes")
_FLAGS_OF_OPTIONS = {"cache_size": CACHE_CAPACITY}


class SizedOptions(NamedTuple):
    options: Options
    memory: MemoryUse

    def changes(self, moves: tuple[Move, ...]) -> Options | None:
        """With those that keep the memory fixed. None if nothing can."""
        changed, chosen = dict(self.options), set[str]()
        for move in sorted(moves, key=lambda move: bool(move.memtables)):
            of_move = move.changes(changed)
            changed |= of_move
            chosen |= of_move.keys()
        if (within := self.memory.within(self.options, changed, chosen)) is None:
            return None
        return {name: value for name, value in within.items() if self.options.get(name) != value}


class Configuration(NamedTuple):
    in_trials: SizedOptions
    own: SizedOptions
    """Before the lab scaled them with the data."""
    version: Version
    scale: float
    path: str
    """Of the user's OPTIONS file. Empty if there is none."""
    family: str
    typed: Options
    """What `rocksdb_options` puts over that file."""

    @classmethod
    def of(cls, results: Results, measurement: Measurement, keys: float) -> "Configuration":
        """From the original's first trial."""
        assert results.path
        folder = results.path / measurement.raw
        work = next(work for work in results.run.works if measurement.step in work.steps)
        flags, engine = work.steps[measurement.step].flags, engine_named(measurement.engine)
        options = in_force.recorded(folder)
        options.pop(f"{CACHE}.id", None)
        if options.get(FILTER) in FILTERS_WITHOUT_BITS:
            options[FILTER] = FILTERS_WITHOUT_BITS[options[FILTER]]

        user, original = user_options(work, flags), work.scenario.original
        if fraction(work.memory_share) and CACHE_CAPACITY not in user.names:
            options.pop(CACHE_CAPACITY, None)  # The lab has sized it for the share, so it is not the user's to trade.
        path, family = user.path, user.family
        if not path and original and Path(original.options_file).is_file():
            path, family = original.options_file, original.column_family
            if family not in read_file(path).families:
                path = ""
        unscaled = _before_scaling(measurement, options)
        own = options | unscaled
        if path:
            own |= {name: value for name, value in read_file(path).options_of(family).items() if name in _DERIVED}
        keys = max(keys, float(flags.get(engine.keys_flag or "", 0)))
        data_bytes = measurement.metrics.get(DATABASE_BYTES.name, 0)
        scale = work.scale if unscaled and not user.path else 1
        return cls(
            in_trials=SizedOptions(options, MemoryUse(keys, data_bytes)),
            own=SizedOptions(own, MemoryUse(keys / scale, data_bytes / scale)),
            version=version_of(in_force.release_recorded(folder)),
            scale=scale,
            path=path,
            family=family,
            typed=user.typed,
        )

    def allows(self, moves: tuple[Move, ...]) -> bool:
        changes = self.in_trials.changes(moves)
        if not changes or self.own.changes(moves) is None:
            return False
        return all(option_table.is_in_release(name, value, self.version) for name, value in changes.items())

    def text_with(self, moves: tuple[Move, ...]) -> str:
        """The user's file with the changed lines, or else a whole file of the options that were in force."""
        changes, version = self.own.changes(moves) or {}, ".".join(map(str, self.version))
        if self.path:
            return edited(text_of_file(self.path), self.family, self.typed | changes, version)
        whole = {name: value for name, value in self.own.options.items() if not name.startswith(CACHE)}
        whole |= {name: "0" for name in _DERIVED if self.scale != 1 or name == "arena_block_size"}
        changes = {name: value for name, value in changes.items() if whole.get(name) != "0" or name not in _DERIVED}
        return edited(file_text(whole, version), DEFAULT_FAMILY, changes, version)


def _before_scaling(measurement: Measurement, options: Options) -> Options:
    names = {short_name(name): name for name in options} | _FLAGS_OF_OPTIONS
    written = {}
    for deviation in measurement.deviations:
        is_of_the_step = deviation.step in ("", measurement.step)
        if deviation.is_because(Because.SCALED) and is_of_the_step and deviation.name in names:
            name = names[deviation.name]
            if options.get(name) == deviation.ours:
                written[name] = deviation.published if deviation.published.isdecimal() else str(number({}, name))
    return written
