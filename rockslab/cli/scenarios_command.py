import click

from rockslab.cli import options
from rockslab.phrases import show_bytes, show_seconds
from rockslab.plan.offline import offline_plan
from rockslab.plan.request import make_request
from rockslab.report.table import Row, Table, show_table
from rockslab.scenario.catalog import select, shipped_names
from rockslab.scenario.model import SIZES
from rockslab.scenario.settings import Settings


def _needs(name: str, size: str) -> dict[str, int]:
    series = offline_plan(make_request(Settings(scenarios=(name,), size=size))).series
    return {
        "space_bytes": max(sum(place.space_bytes for place in planned.places.values()) for planned in series),
        "memory_bytes": max(planned.memory_bytes for planned in series),
        "seconds": round(sum(planned.guessed_seconds for planned in series)),
    }


@click.command("scenarios")
@options.as_json
def command(as_json: bool) -> None:
    scenarios = select(shipped_names())
    needs = {scenario.name: {size: _needs(scenario.name, size) for size in SIZES} for scenario in scenarios}
    if as_json:
        about = ("name", "suite", "title", "engine", "storage")
        options.echo_json(
            [{key: getattr(scenario, key) for key in about} | {"sizes": needs[scenario.name]} for scenario in scenarios]
        )
        return
    rows = []
    for scenario in scenarios:
        sizes = [needs[scenario.name][size] for size in ("quick", "published")]
        figures = [text for size in sizes for text in (show_bytes(size["space_bytes"]), show_seconds(size["seconds"]))]
        rows.append(Row([scenario.name, scenario.title, scenario.storage.get("data", "disk"), *figures]))
    columns = ["scenario", "what", "data on", "quick", "time", "published", "time"]
    note = "Space includes room for compactions. Times are rough guesses, and leave out the build."
    click.echo(show_table(Table("", columns, rows, note, text_columns=3)))
