"""Show the run's progress on this host until it ends."""

from rockslab.engines import engine_named
from rockslab.stages import job, session
from rockslab.stages.task import Result, Task
from rockslab.values import show_seconds


def run(task: Task) -> Result:
    record = session.run_folder().host(task.host).record()
    assert record
    steps = {name: (series, command) for series in record.plan.series for name, command in series.steps.items()}
    several = len({series.build for series in record.plan.series}) > 1
    announced = set()

    def title(name: str) -> str:
        series, command = steps[name]
        words = [f"[{list(steps).index(name) + 1}/{len(steps)}]", series.scenario, command.step]
        return " ".join(words + [f"on {series.build}"] * several)

    def report(status: job.Status) -> None:
        for step in status["ended"]:
            if step["step"] not in announced:
                announced.add(step["step"])
                task.say(f"{title(step['step'])}  {step['status']} after {show_seconds(step['seconds'] or 0)}")
        if "seconds" in status and status["step"] not in announced:
            series, command = steps[status["step"]]
            progress = engine_named(series.engine).progress(
                command, status["seconds"], status["stdout"], status["stderr"]
            )
            task.say(job.progress_line(title(status["step"]), status["seconds"], progress))

    job.watch(task, session.run().id, report)
    return {}
