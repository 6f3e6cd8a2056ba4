"""One step as it will run: its flags, with the run's size, its variables and any OPTIONS file applied."""

from functools import partial
from typing import NamedTuple

from rockslab.engines.engine import Work
from rockslab.engines.paced.flags import Flags, PacedVariables, normalise
from rockslab.engines.paced.options import (
    CACHE,
    CACHE_CAPACITY,
    TABLE,
    Options,
    OptionsFile,
    number,
    read_options,
    read_options_file,
    write_options,
)
from rockslab.engines.rocksdb import scaling
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation, Effect

_MIXES = {"mix", "write_percent"}


class PacedStep(NamedTuple):
    given: dict[str, str]
    flags: Flags
    file: OptionsFile | None
    deviations: list[Deviation]

    @property
    def options_in_force(self) -> Options:
        return (self.file.default_family if self.file else {}) | read_options(self.flags.options)


def paced_steps(work: Work) -> dict[str, PacedStep]:
    given = work.settings.of(PacedVariables)
    variables, added = given.flags(), given.rocksdb_options
    # Options that the user typed for this run are meant as they stand.
    scale = 1 if "options" in work.settings.flags else work.scale
    return {name: _step(normalise(step.flags), variables, added, scale) for name, step in work.steps.items()}


def _step(of_scenario: dict[str, str], variables: dict[str, str], added: Options, scale: float) -> PacedStep:
    # Both flags set the mix, so a variable of either name replaces the other flag too.
    replaced = _MIXES - variables.keys() if _MIXES & variables.keys() else set()
    given = {name: text for name, text in of_scenario.items() if name not in replaced} | variables
    written = read_options(given.get("options", ""))
    loaded = Flags.read(given, "The paced driver's flags")
    options = written | _scaled(written, scale, loaded.keys * loaded.entry_bytes)
    file = read_options_file(given["options_file"]) if given.get("options_file") else None
    if file:
        # The scenario's options would hide the file's. Only the block cache stays, since no OPTIONS file records it.
        options = {name: value for name, value in options.items() if name.startswith(CACHE) and file.uses_block_cache}
    given["options"] = write_options(options | added)

    flags = Flags.read(given, "The paced driver's flags")
    if flags.mix and flags.write_percent:
        raise LabError("`mix` and `write_percent` both set the mix. Set write_percent to 0, or leave `mix` out.")
    if flags.keys < flags.threads:
        raise LabError(
            f"Each of the {flags.threads} threads reads keys of its own, but `keys` is {flags.keys}. Raise it."
        )
    scaled = {name: value for name, value in options.items() if name not in added}
    deviations = _changes(of_scenario, variables, Because.YOU_SET_IT()) + _changes(written, added, Because.YOU_SET_IT())
    return PacedStep(given, flags, file, deviations + _changes(written, scaled, Because.SCALED()))


def _scaled(options: Options, scale: float, data_bytes: int) -> Options:
    """Only those that change."""
    of_tree = scaling.scale_for_data(data_bytes, number(options, "write_buffer_size"), scale)
    scaled = scaling.shrunk_tree(partial(number, options), of_tree)
    if scale < 1 and CACHE_CAPACITY in options and number(options, CACHE_CAPACITY) > scaling.SMALLEST_CACHE_BYTES:
        scaled[CACHE_CAPACITY] = scaling.shrunk_cache_bytes(number(options, CACHE_CAPACITY), scale)
    return {name: str(value) for name, value in scaled.items()}


def _changes(before: dict[str, str], after: dict[str, str], because: Finding) -> list[Deviation]:
    deviations = []
    for name, value in after.items():
        if before.get(name) != value:
            # The load curve runs after the workload, and leaves that as it was.
            effect: Effect = "none" if name == "p99_limit" else "major"
            published = before.get(name, "unset")
            deviations.append(Deviation.of(name.removeprefix(f"{TABLE}."), published, value, because, effect))
    return deviations
