"""The commands that look at scenarios without a host: `scenarios` and `render`."""

from collections.abc import Callable
from typing import Any

import click

from rockslab.cli import options
from rockslab.engines import engine_named
from rockslab.errors import LabError, unknown
from rockslab.phrases import show_bytes, show_pairs, show_seconds
from rockslab.plan.estimates import first_repeat
from rockslab.plan.facts import Facts
from rockslab.plan.model import Plan
from rockslab.plan.offline import offline_facts
from rockslab.plan.on_host import spread
from rockslab.plan.request import Request, make_request
from rockslab.plan.sizing import size_request
from rockslab.plan.variables import all_variables, lab_variables, settings_from
from rockslab.request.catalog import select, shipped_names
from rockslab.request.extra_variables import read_extra_variables
from rockslab.request.model import DEFAULT_ENGINE, SIZES
from rockslab.request.settings import HostSettings, MachineSettings, Settings


def _needs(name: str, size: str, facts: Facts) -> dict[str, int]:
    """It makes no plan, because the scenario's default release may be unable to run it."""
    space_bytes = memory_bytes = 0
    seconds = 0.0
    works = size_request(make_request(Settings(scenarios=(name,), size=size)), [facts])
    for work, _ in spread(works, facts):
        needs = engine_named(work.engine).needs(work)
        space_bytes = max(space_bytes, sum(needs.space_bytes.values()))
        memory_bytes = max(memory_bytes, needs.memory_bytes)
        seconds += work.repeats * needs.seconds
    return {"space_bytes": space_bytes, "memory_bytes": memory_bytes, "seconds": round(seconds)}


@click.command("scenarios")
@options.as_json
def list_scenarios(as_json: bool) -> None:
    from rockslab.report.table import Row, Table, show_table

    scenarios, facts = select(shipped_names()), offline_facts()
    shown = SIZES if as_json else ("quick", "published")
    needs = {scenario.name: {size: _needs(scenario.name, size, facts) for size in shown} for scenario in scenarios}
    if as_json:
        about = ("name", "suite", "title", "engine", "storage")
        options.echo_json(
            [{key: getattr(scenario, key) for key in about} | {"sizes": needs[scenario.name]} for scenario in scenarios]
        )
        return
    rows = []
    for scenario in scenarios:
        sizes = needs[scenario.name].values()
        figures = [text for size in sizes for text in (show_bytes(size["space_bytes"]), show_seconds(size["seconds"]))]
        rows.append(Row([scenario.name, scenario.title, scenario.storage.get("data", "disk"), *figures]))
    columns = ["scenario", "what", "data on", "quick", "time", "published", "time"]
    note = "Space includes room for compactions. Times are rough guesses, and leave out the build."
    click.echo(show_table(Table("", columns, rows, note, text_columns=3)))


def _as_options(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`--keys 5M` is short for `-e keys=5M`."""

    def add(command: Callable[..., None]) -> Callable[..., None]:
        for name in reversed(names):
            variable = Settings.declared()[name]
            option = click.option(f"--{name}", help=variable.plain_help, shell_complete=options.among(variable.choices))
            command = option(command)
        return command

    return add


@click.command("render")
@options.scenario
@options.extra_variables
@_as_options("size", "rocksdb", "keys", "duration", "threads", "precision", "budget", "flags", "variant")
@options.as_json
def render(scenario: str, extra_vars: tuple[str, ...], as_json: bool, **as_options: str | None) -> None:
    """One command a line; deviations go to stderr. It needs no host or build, and sizes the work for this machine."""
    from rockslab.plan.budget import sized
    from rockslab.plan.planner import make_plan

    given = _given(read_extra_variables(extra_vars), as_options)
    settings = settings_from(given | {"scenarios": [scenario], "baseline": False})  # A baseline needs a real disk.
    request = make_request(settings, asked=given)
    facts = _with_host_settings(offline_facts(), HostSettings.among(given))
    request, works = sized(request, [facts], paces={})
    plan = make_plan("run", request, works, facts, builds={})
    for name in given:
        if name in MachineSettings.declared():
            click.echo(f"note: `{name}` needs a real host, so these commands are those without it.", err=True)
    if as_json:
        options.echo_json(plan.plain())
    else:
        _print_commands(plan, request)


def _given(after_e: dict[str, Any], as_options: dict[str, str | None]) -> dict[str, Any]:
    given = dict(after_e)
    for name, value in as_options.items():
        if value is not None and given.setdefault(name, value) != value:
            raise LabError(f"--{name} and -e {name} disagree. Give only one of them.")
    for name in given:
        if name not in lab_variables() and name not in all_variables():  # The first needs no engine.
            raise unknown("variable", name, all_variables())
        if name in ("scenarios", "suite", "rerun", "resume"):
            raise LabError(f"`render` prints the scenario that follows it, so `{name}` cannot be set. Leave it out.")
    return given


def _with_host_settings(facts: Facts, settings: HostSettings) -> Facts:
    """The user's folders are taken to be on a disk that has as much room as this machine's."""
    disk = next(volume for volume in facts.volumes if volume.kind == "disk")
    folders = {"data_dir": settings.data_dir, "wal_dir": settings.wal_dir}
    volumes = [disk.but(offer=offer, path=path, promised_kind="") for offer, path in folders.items() if path]
    return facts.but(volumes=(*facts.volumes, *volumes), command_prefix=settings.command_prefix)


def _print_commands(plan: Plan, request: Request) -> None:
    from rockslab.plan.rules import rules_in_words

    shown = first_repeat(plan) if plan.rules else plan.series
    for series in shown:
        for step in series.steps.values():
            click.echo(step.shell_line)
    for caution in (*plan.cautions, *(f"rule: {text}" for text in rules_in_words(plan))):
        click.echo(caution, err=True)
    if plan.rules:
        choice = next((f", with {show_pairs(series.choice)}" for series in shown if series.choice), "")
        click.echo(f"These are the commands of the first repeat{choice}. --json lists all that may run.", err=True)
    for deviation in dict.fromkeys(deviation for series in shown for deviation in series.deviations):
        click.echo(f"deviation: {deviation}", err=True)
    if _has_unchecked_flags(plan, request):
        click.echo("These are the newest release's flags, unchecked. A run asks the binary itself.", err=True)


def _has_unchecked_flags(plan: Plan, request: Request) -> bool:
    no_releases = {pin.label for pins in request.pins.values() for pin in pins if not pin.release}
    return any(series.engine == DEFAULT_ENGINE and series.rocksdb in no_releases for series in plan.series)
