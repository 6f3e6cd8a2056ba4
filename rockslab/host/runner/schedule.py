"""Applying a job's rules as its series end, and recording each decision as a raw file."""

import contextlib
import os
import threading
import time
from typing import Dict, Iterator, List, Optional

from rockslab.host import Json
from rockslab.host.files import read_json, write_json
from rockslab.host.rules import Decision, Rulebook, because, pending
from rockslab.host.rules.choice import carried_over
from rockslab.host.runner import rates
from rockslab.host.runner.step import was_killed

DECIDED = "decided"
"""The status in the `outcome.json` of a decision."""
DEADLINE = "deadline"


class Schedule:
    """A job without rules leaves nothing out."""

    def __init__(self, job: Json, folder: str, stop: threading.Event) -> None:
        self._job, self._folder, self._stop = job, folder, stop
        self._ledger = Rulebook(job.get("rules", []), job.get("rows", []))
        self._started = self._last_end = time.monotonic()
        self._decisions = 0
        self._is_out_of_time = False

    def raw_folder(self, name: str) -> str:
        attempt = self._job["attempt"]
        return os.path.join(self._folder, "raw", f"{name}.{attempt}" if attempt > 1 else name)

    def runs(self, series: Json) -> bool:
        return not self._stop.is_set() and _name(series) not in self._ledger.left_out

    def as_chosen(self, series: Json) -> Json:
        """A later repeat gets the threads and the duration that the rules chose in the first."""
        if not series.get("modelled_on"):
            return series
        candidates, row = self._job["candidates"], self._ledger.rows[_name(series)]
        chosen = next(
            name
            for name, other in self._ledger.rows.items()
            if name in candidates and (other["work"], other["build"]) == (row["work"], row["build"])
        )
        versions = zip(candidates[series["modelled_on"]], series["steps"], candidates[chosen])
        return dict(series, steps=[carried_over(*three) for three in versions])

    def ended(self, series: Json, finished_steps: List[Json]) -> None:
        if self._stop.is_set() or _name(series) not in self._ledger.rows:
            return
        readings = {
            step["step"]: rates.read(self.raw_folder(step["id"]), step["patterns"])
            for step in finished_steps
            if step.get("patterns")
        }
        now = time.monotonic()
        outcomes = [read_json(self.raw_folder(step["id"]) + "/outcome.json") for step in series["steps"]]
        killed = any(was_killed(outcome) for outcome in outcomes if outcome)
        self._ledger.record(_name(series), now - self._last_end, readings, killed)
        self._last_end = now
        self._decide()

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        """Around all series. A series that is still running when the budget ends is stopped."""
        seconds = [rule["seconds"] for rule in self._job.get("rules", []) if rule["kind"] == "budget"]
        timers = [threading.Timer(left - (time.monotonic() - self._started), self._run_out) for left in seconds]
        self._decide()
        try:
            for timer in timers:
                timer.start()
            yield
        finally:
            for timer in timers:
                timer.cancel()
        if self._is_out_of_time:
            self._give_up_repeats()

    def final_status(self) -> Dict[str, str]:
        if not self._is_out_of_time:
            return {"state": "stopped" if self._stop.is_set() else "finished"}
        if not pending(self._ledger.rows.values()):
            return {"state": "finished"}
        return {"state": "stopped", "error": "The budget ended before everything had run once."}

    def _run_out(self) -> None:
        self._is_out_of_time = not self._stop.is_set()
        self._stop.set()

    def _give_up_repeats(self) -> None:
        """What is missing from the first repeat stays in the plan, so that `resume` can run it."""
        waiting = pending(self._ledger.rows.values())
        later = [row for row in waiting if row["repeat"] > 1]
        self._ledger.leave_out(later)
        if waiting:
            self._write(None, Decision(later, because("budget-stopped-step")))
        self._decide()

    def _decide(self) -> None:
        for rule, decision in self._ledger.decisions(time.monotonic() - self._started):
            self._write(rule, decision)

    def _write(self, rule: Optional[Json], decision: Decision) -> None:
        """`rule` is None for the end of the budget."""
        self._decisions += 1
        name = f"decision-{self._decisions:04}"
        record: Json = dict(decision._asdict(), step=name, status=DECIDED, kind=DEADLINE)
        record.update(record.pop("reason")._asdict())
        record["left_out"] = [row["name"] for row in decision.left_out]
        if rule:
            work = decision.left_out[0]["work"] if rule["work"] is None else rule["work"]
            record.update(kind=rule["kind"], rule=rule["number"], work=work, build=rule["build"])
        os.mkdir(self.raw_folder(name))
        write_json(os.path.join(self.raw_folder(name), "outcome.json"), record)


def _name(series: Json) -> str:
    return str(series["steps"][0]["id"])
