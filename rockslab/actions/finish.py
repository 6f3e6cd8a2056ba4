"""End a playbook, however its hosts fared: write and sum up each run's results, or stop its jobs after Ctrl-C."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from rockslab import redaction
from rockslab.actions.ansible_api import command_for, show
from rockslab.actions.ledger import Ledger
from rockslab.analysis.comparison.compare import compare
from rockslab.analysis.comparison.model import Question
from rockslab.command_lines import extra_variables
from rockslab.report.comparison_page import comparison_html
from rockslab.report.publish import publish
from rockslab.report.terminal import show_comparison, show_results
from rockslab.results.derive import derive
from rockslab.results.digest import digest_of
from rockslab.results.model import Results
from rockslab.results.store import RunFolder, Status, write_text


def summaries(failures: dict[str, Status]) -> list[str]:
    ledger = Ledger.of_this_playbook()
    for folder in ledger.folders().values():
        # If every host was refused before anything was stored, the folder is empty, and is removed.
        with suppress(OSError):
            folder.path.rmdir()
    return [_summary(folder, failures) for folder in ledger.folders_to_report()]


def stop_jobs() -> None:
    """Stop this playbook's jobs, with the user's own inventory and options."""
    ledger = Ledger.of_this_playbook()
    if not ledger.has_jobs():
        return
    show("Stopping. Ctrl-C again leaves the work running, for rockslab.lab.stop.", stderr=True)
    variables = json.dumps({"rockslab_interrupted": str(ledger.path)})
    command = [*command_for("rockslab.lab.stop"), "-e", variables]
    with suppress(KeyboardInterrupt):
        # From core 2.19 on, a child inherits no standard stream, and Ansible does not start without them.
        subprocess.run(command, stdin=sys.stdin, stdout=sys.stdout, stderr=sys.stderr)


def _beside_the_original(folder: RunFolder, results: Results) -> list[str]:
    original = RunFolder(Path(results.run.request.settings.rerun))
    if not (original.path / "run.json").exists():
        return [f"The original run is not at {original.path}. `rockslab compare` takes both runs."]
    digests = [digest_of(derive(original)), digest_of(results)]
    by = ["run"]
    # One host a side speaks for itself, not for its kind.
    by += ["host"] if all(len(digest.hosts) == 1 for digest in digests) else []
    by += ["build"] if len({work.build_title for digest in digests for work in digest.works.values()}) > 1 else []
    comparison = compare(digests, Question(by=tuple(by)))
    write_text(folder.path / "comparison.html", comparison_html(comparison))
    return [show_comparison(comparison), "", f"Beside the original: {folder.path / 'comparison.html'}"]


def _summary(folder: RunFolder, failures: dict[str, Status]) -> str:
    for name in failures.keys() & set(folder.run().hosts):
        state = folder.host(name).status().state
        # What a runner said of itself holds, unless the host has gone silent since.
        if state in ("not started", "unreachable") or (state, failures[name].state) == ("running", "unreachable"):
            folder.host(name).save_status(failures[name].but(error=redaction.repository(failures[name].error)))
    results = publish(folder)
    lines = [show_results(results), ""]
    if results.run.request.settings.rerun and results.measurements:
        lines += _beside_the_original(folder, results)
    resume = extra_variables(resume=folder.path.name)
    if results.state == "running":
        lines.append("It goes on. `ansible-playbook rockslab.lab.collect` fetches it, and rockslab.lab.stop ends it.")
    elif any(host.steps_left or not host.record for host in results.hosts):
        lines.append(f"What was measured is kept. To go on, run the same command with: {resume}")
    elif any(host.steps_to_redo for host in results.hosts):
        lines.append(f"A fault of the host made steps invalid. Fix it, and redo them with: {resume}")
    return "\n".join([*lines, f"Report: {folder.path / 'report.html'}"])
