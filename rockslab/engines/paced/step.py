"""One step as it will run: its flags and options, with the run's size and the user's variables applied."""

from functools import partial
from typing import NamedTuple

from rockslab.engines.engine import Work
from rockslab.engines.paced.flags import (
    KEY_NUMBER_BYTES,
    SIZED_KEY_FORMATS,
    Flags,
    PacedVariables,
    normalise,
    only_loads,
    timing,
)
from rockslab.engines.rocksdb import scaling
from rockslab.engines.rocksdb.option_values import (
    CACHE,
    CACHE_CAPACITY,
    TABLE,
    Options,
    number,
    overlaid,
    read_options,
    short_name,
)
from rockslab.engines.rocksdb.user_options import UserOptions, user_options
from rockslab.errors import LabError
from rockslab.findings import Finding
from rockslab.findings.deviations import Because, Deviation, Effect
from rockslab.request.model import Step

_MIXES = {"mix", "write_percent"}
OF_THE_WORKLOAD = {
    *(*_MIXES, "rate", "p99_limit", "duration", "requests", "distribution", "zipf_exponent"),
    *("scan_length", "multiget_keys", "batch_size", "wal", "sync_percent"),
}
"""The flags that mean nothing to a step that only loads."""


class PacedStep(NamedTuple):
    given: dict[str, str]
    flags: Flags
    scaled: Options
    """The scenario's options, at the run's size."""
    user: UserOptions
    deviations: list[Deviation]

    @property
    def options(self) -> Options:
        """All that it runs with."""
        below = self.scaled
        if self.user.file:
            # Of the scenario's options only the block cache stays, since no OPTIONS file records it.
            cache = {name: value for name, value in below.items() if name.startswith(CACHE)}
            below = (cache if _has_block_cache(self.user.of_file) else {}) | self.user.of_file
        if cache_bytes := self.flags.direct_reads_cache:
            below = below | {"use_direct_reads": "true", "allow_mmap_reads": "false", CACHE_CAPACITY: str(cache_bytes)}
        return overlaid(below, self.user.typed)


def _has_block_cache(options: Options) -> bool:
    is_block_based = options.get("table_factory", "BlockBasedTable") == "BlockBasedTable"
    return is_block_based and options.get(f"{TABLE}.no_block_cache") != "true"


def with_variables(of_scenario: dict[str, str], variables: dict[str, str]) -> dict[str, str]:
    """Both `mix` and `write_percent` set the mix, so a variable of either name replaces the other flag too."""
    replaced = _MIXES - variables.keys() if _MIXES & variables.keys() else set()
    return {name: text for name, text in of_scenario.items() if name not in replaced} | variables


def paced_steps(work: Work) -> dict[str, PacedStep]:
    variables = work.settings.of(PacedVariables).flags()
    steps = {name: _step(work, step, variables) for name, step in work.steps.items()}
    # Options that the user typed for this run are meant as they stand.
    scale = 1 if "options" in work.settings.flags else work.scale
    first = next(iter(steps.values())).flags
    buffers = (number(step.scaled, "write_buffer_size") for step in steps.values())
    # A count of requests fixes how much is written, so the tree keeps its shape for as long as its buffers can shrink.
    keeps_shape = any(step.flags.requests for step in steps.values())
    tree_factor = scaling.tree_factor(0 if keeps_shape else first.keys * first.entry_bytes, buffers, scale)
    return {name: _scaled(step, scale, tree_factor, keeps_shape) for name, step in steps.items()}


def _step(work: Work, step: Step, variables: dict[str, str]) -> PacedStep:
    """An untimed step with a count of requests prepares the data, as a load does."""
    of_scenario = normalise(step.flags)
    if only_loads(of_scenario):
        of_scenario = {name: text for name, text in of_scenario.items() if name not in OF_THE_WORKLOAD}
    if only_loads(of_scenario) or (not step.timed and "requests" in of_scenario):
        variables = {name: text for name, text in variables.items() if name not in OF_THE_WORKLOAD}
    given = with_variables(of_scenario, variables)
    if given.pop("search", "1") == "0" and timing(given).searches:
        given |= {"rate": "0", "p99_limit": "0"}
    flags = Flags.read(given, "The paced driver's flags")
    _refuse_contradictions(flags)
    written, user = read_options(flags.options), user_options(work, given)
    deviations = _changes(of_scenario, variables, Because.YOU_SET_IT())
    deviations += _changes(written, user.typed, Because.YOU_SET_IT())
    if user.file:
        deviations.append(Deviation.of("options", "the scenario's", user.path, Because.OPTIONS_FILE()))
    return PacedStep(given, flags, written, user, deviations)


def _refuse_contradictions(flags: Flags) -> None:
    if flags.mix and flags.write_percent:
        raise LabError("`mix` and `write_percent` both set the mix. Set write_percent to 0, or leave `mix` out.")
    if flags.keys < flags.threads:
        raise LabError(
            f"Each of the {flags.threads} threads reads keys of its own, but `keys` is {flags.keys}. Raise it."
        )
    if flags.model_fields_set & {"key_size", "key_prefix"} and flags.key_format not in SIZED_KEY_FORMATS:
        raise LabError(f"Keys of the format {flags.key_format} have a fixed size. Set key_format to random or ordered.")
    if flags.key_prefix + KEY_NUMBER_BYTES > flags.key_size:
        raise LabError(f"A key needs {KEY_NUMBER_BYTES} bytes after its prefix. Lower key_prefix, or raise key_size.")
    if flags.sync_percent and not flags.wal:
        raise LabError("A write without the WAL cannot sync it. Leave out `sync_percent` or `wal`.")


def _scaled(step: PacedStep, scale: float, tree_factor: float, keeps_shape: bool) -> PacedStep:
    written = step.scaled
    sizes = scaling.shrunk_tree(partial(number, written), tree_factor)
    if keeps_shape:
        limits = tuple(name for name in scaling.LIMITS_OF_THE_TREE if written.get(name, "0").lstrip("0").isdecimal())
        sizes |= scaling.shrunk_tree(partial(number, written), tree_factor, limits)
    if scale < 1 and CACHE_CAPACITY in written and number(written, CACHE_CAPACITY) > scaling.SMALLEST_CACHE_BYTES:
        sizes[CACHE_CAPACITY] = scaling.shrunk_cache_bytes(number(written, CACHE_CAPACITY), scale)
    changed = {name: str(size) for name, size in sizes.items()}
    step = step._replace(scaled=written | changed)
    in_force = {
        name: size for name, size in changed.items() if step.options.get(name) == size and name not in step.user.names
    }
    return step._replace(deviations=step.deviations + _changes(written, in_force, Because.SCALED()))


def _changes(before: dict[str, str], after: dict[str, str], because: Finding) -> list[Deviation]:
    deviations = []
    for name, value in after.items():
        if before.get(name) != value:
            # The load curve runs after the workload, and leaves that as it was.
            effect: Effect = "none" if name == "p99_limit" else "major"
            deviations.append(Deviation.of(short_name(name), before.get(name, "unset"), value, because, effect))
    return deviations
