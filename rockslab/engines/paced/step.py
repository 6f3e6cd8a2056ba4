"""One step as it will run: its flags, with the run's variables and any OPTIONS file applied."""

from typing import NamedTuple

from rockslab.engines.engine import Work
from rockslab.engines.paced.flags import VARIABLES, Flags, normalise
from rockslab.engines.paced.options import CACHE, Options, read_options, write_options
from rockslab.engines.paced.options_file import OptionsFile, read_options_file
from rockslab.errors import LabError
from rockslab.scenario.deviation import Deviation

_FLAGS = set(VARIABLES) & set(Flags.model_fields)


class PacedStep(NamedTuple):
    given: dict[str, str]
    flags: Flags
    file: OptionsFile | None
    deviations: list[Deviation]

    @property
    def options_in_force(self) -> Options:
        return (self.file.default_family if self.file else {}) | read_options(self.flags.options)


def paced_steps(work: Work) -> dict[str, PacedStep]:
    variables = {name: str(value).strip() for name, value in work.settings.engine_variables.items() if name in _FLAGS}
    variables = normalise({name: value for name, value in variables.items() if value})
    added = _added_options(work.settings.engine_variables.get("rocksdb_options", ""))
    return {name: _step(normalise(step.flags), variables, added) for name, step in work.steps.items()}


def _added_options(value: object) -> Options:
    """From a string, or from a mapping in an inventory."""
    if isinstance(value, dict):
        value = ";".join(
            f"{name}={str(item).lower() if isinstance(item, bool) else item}" for name, item in value.items()
        )
    try:
        return read_options(str(value))
    except LabError as error:
        raise LabError(f"rocksdb_options: {error}") from None


def _step(own: dict[str, str], variables: dict[str, str], added: Options) -> PacedStep:
    given = own | variables
    deviations = [_changed(name, own.get(name), value) for name, value in variables.items() if own.get(name) != value]
    options = read_options(given.get("options", ""))
    file = read_options_file(given["options_file"]) if given.get("options_file") else None
    if file:
        # The scenario's options would hide the file's. Only the block cache stays, since no OPTIONS file records it.
        options = {name: value for name, value in options.items() if name.startswith(CACHE) and file.uses_block_cache}
    deviations += [
        _changed(name, options.get(name), value) for name, value in added.items() if options.get(name) != value
    ]
    given["options"] = write_options(options | added)

    flags = Flags.read(given, "The paced driver's flags")
    if flags.keys < flags.threads:
        raise LabError(
            f"Each of the {flags.threads} threads reads keys of its own, and there are {flags.keys}. Raise `keys`."
        )
    return PacedStep(given, flags, file, deviations)


def _changed(what: str, published: str | None, ours: str) -> Deviation:
    deviation = Deviation(what=what, published=published or "unset", ours=ours, reason="your setting")
    if what == "p99_limit":
        return deviation.but(reason="the load curve runs after the workload", effect="none")
    return deviation
