"""The `rockslab` command. Each subcommand is the `command` of its module, imported only when it runs."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from rockslab import VERSION
from rockslab.errors import LabError, unknown

_COMMANDS = {
    "scenarios": "List the shipped scenarios, with the space and time that each needs.",
    "render": "Print a scenario's commands.",
    "parse": "Read a benchmark's output.",
    "import": "Turn pasted db_bench commands, and their output, into a scenario.",
    "list": "List stored runs.",
    "show": "Print a run's results.",
    "explain": "Say what limited each measurement, and what an operation cost.",
    "export": "Print a run's results as CSV, JSON or report.tsv.",
    "compare": "Compare hosts, kinds of host, builds or runs, and name the outliers.",
    "report": "Write the HTML report of a run, or of a comparison.",
    "verify": "Check a stored run, and judge it against the published figures.",
    "history": "Follow each measurement over the stored runs, and find where it changed.",
    "bisect": "Find the commit that changed a number.",
    "init": "Make a lab in a folder of your own.",
    "schema": "Print the JSON Schema of a scenario, for editors.",
    "completion": "Print the script that completes these commands in a shell.",
}


class _Lab(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            raise unknown("command", cmd_name, _COMMANDS)
        command: click.Command = import_module(f"{__name__}.{cmd_name}_command").command
        command.help = f"{_COMMANDS[cmd_name]}\n\n{command.callback.__doc__ or ''}"
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_Lab, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def lab() -> None:
    """Look at scenarios and results. `ansible-playbook bench_inmem.yml` runs a benchmark."""


def main() -> None:
    # Most of a short command's time goes to imports. These spare it their garbage collections, and a scan for plugins.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        lab()
    except (LabError, OSError) as error:
        click.echo(f"rockslab: {error}", err=True)
        sys.exit(2)
