"""Show the run's progress on this host until it ends."""

from rockslab.actions import job, session
from rockslab.actions.task import Result, Task
from rockslab.engines import engine_named
from rockslab.host.runner.schedule import DECIDED
from rockslab.phrases import show_pairs, show_seconds
from rockslab.plan.model import Plan

_FEW_HOSTS = 5


def run(task: Task) -> Result:
    if session.require("started", task.host, "probe") == "detached":
        return {}
    record = session.run_folder().host(task.host).record()
    assert record
    narrator = Narrator(task, record.plan)
    # In a fleet, a line for every step of every host would bury the rest.
    few = len(task.variable("ansible_play_hosts")) <= _FEW_HOSTS
    job.watch(task, session.run().id, narrator.tell_all if few else narrator.tell_progress)
    return {}


class Narrator:
    def __init__(self, task: Task, plan: Plan) -> None:
        self._task = task
        planned = (*plan.series, *plan.profiled)
        self._steps = {name: (series, command) for series in planned for name, command in series.steps.items()}
        self._several_builds = len({(series.scenario, series.build) for series in plan.series}) > len(
            {series.scenario for series in plan.series}
        )
        self._told: set[str] = set()
        self._plan = plan

    def _title(self, name: str) -> str:
        series, command = self._steps[name]
        place = f"[{list(self._steps).index(name) + 1}/{len(self._steps)}]"
        if self._plan.rules:  # Most of such a plan's steps never run, so their count says nothing.
            place = "[trial]" if series.trial else f"[repeat {series.repeat}]"
        title = " ".join(filter(None, [place, series.scenario, command.step, show_pairs(command.point)]))
        title += " (profiled repeat)" if name.startswith("profile-") else ""
        title += f" ({show_pairs(series.choice)})" if series.choice else ""
        return f"{title} on {series.build}" if self._several_builds else title

    def tell_all(self, status: job.Look) -> None:
        for step in status["ended"]:
            if step["step"] in self._told:
                continue
            self._told.add(step["step"])
            if step["status"] == DECIDED:
                subject = self._plan.subject(step["work"], step["build"])
                self._task.say(": ".join(filter(None, [subject, step["reason"]])))
            else:
                took = f" after {show_seconds(step['seconds'])}" if step["seconds"] is not None else ""
                outcome = "shares an earlier load" if step.get("shared_with") else f"{step['status']}{took}"
                self._task.say(f"{self._title(step['step'])}  {outcome}")
        self.tell_progress(status)

    def tell_progress(self, status: job.Look) -> None:
        if "seconds" in status and status["step"] not in self._told:
            (series, command), seconds = self._steps[status["step"]], status["seconds"]
            command = command.but(flags=status.get("flags") or command.flags)  # With the choice that a rule has made.
            progress = engine_named(series.engine).progress(command, seconds, status["stdout"], status["stderr"])
            self._task.say(job.progress_line(self._title(status["step"]), seconds, progress))
