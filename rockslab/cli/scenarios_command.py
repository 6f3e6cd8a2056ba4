import click

from rockslab.cli import options
from rockslab.engines import engine_named
from rockslab.phrases import show_bytes, show_seconds
from rockslab.plan.facts import Facts
from rockslab.plan.offline import offline_facts
from rockslab.plan.request import make_request
from rockslab.plan.sizing import size_request
from rockslab.plan.targets import spread
from rockslab.report.table import Row, Table, show_table
from rockslab.request.catalog import select, shipped_names
from rockslab.request.model import SIZES
from rockslab.request.settings import Settings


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
def command(as_json: bool) -> None:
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
