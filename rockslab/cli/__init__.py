"""The `rockslab` command.

Most of a short command's time goes to imports. So a module of commands is imported only when one of them runs,
and each command imports for itself what the others of its module do not need.
"""

import atexit
import gc
import inspect
import os
import sys
from importlib import import_module

import click

from rockslab import VERSION
from rockslab.errors import LabError, unknown

_COMMANDS = {
    "scenarios": ("scenarios.list_scenarios", "List the shipped scenarios, with the space and time that each needs."),
    "render": ("scenarios.render", "Print a scenario's commands."),
    "parse": ("pasted.parse", "Read a benchmark's output."),
    "import": ("pasted.import_commands", "Turn pasted db_bench commands, or a RocksDB LOG, into a scenario."),
    "list": ("runs.list_runs", "List stored runs."),
    "show": ("runs.show", "Print a run's summary."),
    "explain": ("explain_command.command", "Say what limited each result of a run, or what is wrong in a RocksDB LOG."),
    "export": ("runs.export_runs", "Print the results of runs as CSV, JSON or report.tsv."),
    "compare": ("comparisons.compare_runs", "Compare hosts, kinds of host, builds or runs, and name the outliers."),
    "report": ("comparisons.report", "Write the HTML report of a run, or of a comparison."),
    "verify": ("verify_command.command", "Check a stored run, and judge it against the published figures."),
    "history": (
        "comparisons.history_of_runs",
        "Follow each measurement over the stored runs, and find where it changed.",
    ),
    "bisect": ("bisect_command.command", "Find the commit that changed a number."),
    "tune": ("tune_command.command", "Search for better RocksDB options, and prove their gain."),
    "init": ("init_command.command", "Make a lab in a folder of your own."),
    "schema": ("completion.schema", "Print the JSON Schema of a scenario, for editors."),
    "completion": ("completion.completion_script", "Print the script that completes these commands in a shell."),
}
"""For each command: its module and function, and its summary."""


class _Lab(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            raise unknown("command", cmd_name, _COMMANDS)
        place, summary = _COMMANDS[cmd_name]
        module, _, function = place.partition(".")
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        command.help = f"{summary}\n\n{inspect.getdoc(command.callback) or ''}"
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


@click.group(cls=_Lab, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def lab() -> None:
    """Look at scenarios and results. `ansible-playbook rockslab.lab.bench_inmem` runs a benchmark."""


def main() -> None:
    # These spare a short command the garbage collections of its imports, and a scan for plugins.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if "_ROCKSLAB_COMPLETE" in os.environ:
        import_module(f"{__name__}.completion")  # It teaches click to complete `name=value` in bash.
    try:
        lab()
    except (LabError, OSError) as error:
        click.echo(f"rockslab: {error}", err=True)
        sys.exit(2)
