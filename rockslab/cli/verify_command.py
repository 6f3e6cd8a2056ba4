"""The command `verify`."""

import sys

import click

from rockslab.analysis.comparison.reproduction import TOLERANCE, verdicts
from rockslab.cli import options
from rockslab.phrases import at_most, listed
from rockslab.report.table import printable, show_table
from rockslab.report.views.published import verdict_tables
from rockslab.results import audit
from rockslab.results.derive import derive
from rockslab.results.folders import results_root
from rockslab.results.store import find_run
from rockslab.values import share

_MOST_FAULTS = 40


@click.command("verify")
@options.run
@click.option("--tolerance", default=f"{TOLERANCE:.0%}", show_default=True, help="For a published figure.")
@options.results_dir
@options.as_json
def command(run: str, tolerance: str, results_dir: str, as_json: bool) -> None:
    """It changes nothing, and exits 1 if a file or a stored result is not as it was measured."""
    folder, within = find_run(run, results_root(results_dir)), share(tolerance)
    files = audit.of_files(folder)
    # A damaged file gives no figure that is worth a verdict.
    results = None if files.faults else derive(folder)
    stored = audit.of_results(folder, results) if results else audit.Audit(0, [])
    faults = files.faults + stored.faults
    judged = list(verdicts(results.measurements, within)) if results and not faults else []
    if as_json:
        counts = {"files": files.checked, "measurements": stored.checked}
        figures = {"tolerance": within, "figures": [verdict._asdict() for verdict in judged]}
        findings = {"faults": faults, "ignored": files.strays, "corrections": stored.corrections}
        options.echo_json({"run": folder.path.name, "intact": not faults, **counts, **findings, **figures})
    elif faults:
        heading = f"{folder.path.name} is not as it was measured. Ask for a fresh copy."
        click.echo(printable("\n  ".join([heading, *at_most(faults, _MOST_FAULTS)])))
    else:
        heading = f"{folder.path.name} is intact: {files.checked:,} files match their hashes, and give its results."
        click.echo("\n\n".join([printable(heading), *map(show_table, verdict_tables(judged, within))]))
    if files.strays and not as_json:
        click.echo(printable(f"\nThese are no part of the run, and were ignored: {listed(files.strays, _MOST_FAULTS)}"))
    if stored.corrections and not as_json:
        heading = "\nAn earlier release judged these otherwise. `rockslab report` stores today's verdicts."
        click.echo(printable("\n  ".join([heading, *at_most(stored.corrections, _MOST_FAULTS)])))
    sys.exit(bool(faults))
