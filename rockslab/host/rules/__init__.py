"""Rules: how the runner decides what to run. The plan lists every series that may run, and a rule leaves some out.

A rule is data from rockslab/plan/rules.py. Its `kind` names a module of this package, whose `decide(rule, rows)` is
a pure function that returns a `Decision` or None. The rows describe the series that are not left out, in the order
of running. Each has a `name`, `work`, `build`, `repeat`, `choice` and `trial` from the plan. It also has `ended`,
`seconds`, and `readings` by step from rockslab/host/runner/rates.py. An extra repeat that gives no measurement is
repeat 0. `was_killed` and `was_killed_before` say that the host ended one of its steps, in this attempt or an
earlier one.
"""

import importlib
from typing import Dict, Iterable, Iterator, List, NamedTuple, Set, Tuple

from rockslab.host import Json


class Reason(NamedTuple):
    code: str
    """rockslab/findings/hosts.py declares it, with its words."""
    values: Json


def because(code: str, **values: object) -> Reason:
    return Reason(code, values)


class Decision(NamedTuple):
    left_out: List[Json]
    """Rows. A series that is left out after it has run counts as a trial."""
    reason: Reason
    is_final: bool = True
    """The rule has nothing more to decide."""
    falls_short: bool = False
    """The run did not get what the user asked for."""
    postpones: bool = False
    """The rest of the rule's work is left for `resume`."""


def pending(rows: Iterable[Json]) -> List[Json]:
    return [row for row in rows if not row["ended"]]


class Rulebook:
    """What has run so far, and the rules that still have something to decide."""

    def __init__(self, rules: List[Json], rows: List[Json]) -> None:
        self.rows: Dict[str, Json] = {row["name"]: row for row in rows}
        self.left_out: Set[str] = set()
        self._rules = list(rules)
        self._changed_works = {row["work"] for row in rows}

    def record(self, name: str, seconds: float, readings: Json, was_killed: bool = False) -> None:
        """A step that an earlier attempt has measured keeps that reading, as it does in the results."""
        row = self.rows[name]
        row.update(ended=True, seconds=seconds, was_killed=was_killed, readings=dict(readings, **row["readings"]))
        self._changed_works.add(row["work"])

    def leave_out(self, rows: List[Json]) -> None:
        for row in rows:
            self.left_out.add(self.rows.pop(row["name"])["name"])
            self._changed_works.add(row["work"])

    def decisions(self, seconds_used: float = 0) -> Iterator[Tuple[Json, Decision]]:
        """Apply the rules until none has more to say. Each decision comes with its rule."""
        while self._changed_works:
            works, self._changed_works = self._changed_works, set()
            for rule in [rule for rule in self._rules if rule["work"] in works or rule["work"] is None]:
                if rule not in self._rules:
                    continue
                rows = [row for row in self.rows.values() if _governs(rule, row)]
                decide = importlib.import_module(f"{__name__}.{rule['kind']}").decide
                decision = decide(dict(rule, seconds_used=seconds_used), rows)
                if decision:
                    self.leave_out(decision.left_out)
                    if decision.is_final:
                        self._rules.remove(rule)
                    if decision.postpones:
                        self._postpone(rule["work"])
                    yield rule, decision

    def _postpone(self, work: int) -> None:
        """For this attempt only: no decision lists these rows."""
        self.leave_out([row for row in pending(self.rows.values()) if row["work"] == work])
        self._rules = [rule for rule in self._rules if rule["work"] != work]


def _governs(rule: Json, row: Json) -> bool:
    return rule["work"] in (None, row["work"]) and rule["build"] in (None, row["build"])
