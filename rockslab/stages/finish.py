"""After the last task, however the hosts fared: write each run's results and report, and sum them up."""

from pathlib import Path

from rockslab.build.git import without_credentials
from rockslab.report.publish import publish
from rockslab.report.terminal import show_results
from rockslab.results.store import RunFolder, Status
from rockslab.stages import session


def summaries(failures: dict[str, Status]) -> list[str]:
    return [_summary(RunFolder(Path(path)), failures) for path in session.load_all("touched")]


def _summary(folder: RunFolder, failures: dict[str, Status]) -> str:
    for name in failures.keys() & set(folder.run().hosts):
        state = folder.host(name).status().state
        # What a runner said of itself holds, unless the host has gone silent since.
        if state in ("not started", "unreachable") or (state, failures[name].state) == ("running", "unreachable"):
            folder.host(name).save_status(failures[name].but(error=without_credentials(failures[name].error)))
    results = publish(folder)
    lines = [show_results(results), ""]
    if results.state == "running":
        lines.append("It goes on. Fetch it with `ansible-playbook playbooks/collect.yml`, or end it with stop.yml.")
    elif any(host.steps_left or not host.record for host in results.hosts):
        lines.append(f"What was measured is kept. To go on, run the same command with: -e resume={folder.path.name}")
    return "\n".join([*lines, f"Report: {folder.path / 'report.html'}"])
