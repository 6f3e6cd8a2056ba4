"""Advice on a database in words: the evidence with its time, the option to change, and what that costs."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rockslab.diagnosis.faults.advice import Advice
from rockslab.diagnosis.faults.remedies import Remedy
from rockslab.engines.rocksdb.log_summary.header import RATE_LIMITER
from rockslab.engines.rocksdb.log_summary.model import LogSummary
from rockslab.engines.rocksdb.log_summary.stamps import show_stamp
from rockslab.engines.rocksdb.option_values import Options, show_option, show_value
from rockslab.phrases import clipped
from rockslab.report.table import wrapped

_MOST_REMEDIES = 3


class ShownAdvice(NamedTuple):
    advice: Advice
    options: Options
    names_its_family: bool

    @property
    def heading(self) -> str:
        family = f"[{clipped(self.advice.family)}] " if self.names_its_family else ""
        return family + self.advice.evidence.text

    @property
    def when(self) -> str:
        if not self.advice.last:
            return ""
        first, last = show_stamp(self.advice.first), show_stamp(self.advice.last)
        if first == last:
            return f"Seen at {last}."
        day = first.split()[0]
        return f"Seen from {first} to {last.removeprefix(day).strip()}."

    @property
    def remedies(self) -> list[Remedy]:
        return self.advice.remedies[:_MOST_REMEDIES]

    def now(self, remedy: Remedy) -> str:
        """The option, with its value if that is known."""
        value = (
            "" if remedy.option in (RATE_LIMITER, "table_properties_collectors") else self.options.get(remedy.option)
        )
        return show_option(remedy.option) + (f", now {clipped(show_value(remedy.option, value))}" if value else "")

    def plain(self) -> dict[str, Any]:
        advice, remedies = self.advice, []
        for remedy in advice.remedies:
            option = {"option": show_option(remedy.option) or None, "value": self.options.get(remedy.option)}
            remedies.append(option | {"change": remedy.change, "cost": remedy.cost})
        times = {"first": show_stamp(advice.first), "last": show_stamp(advice.last)} if advice.last else {}
        return advice.evidence.plain() | {"family": advice.family or None} | times | {"remedies": remedies}


def shown_advice(advice: list[Advice], log: LogSummary) -> list[ShownAdvice]:
    shown = []
    for advised in advice:
        family = log.families.get(advised.family) or log.busiest
        has_others = bool(advised.family) and len(log.families) > 1
        shown.append(ShownAdvice(advised, family.options if family else {}, has_others))
    return shown


def advice_lines(advised: ShownAdvice, lead: str) -> Iterator[str]:
    """`lead` stands before the first line, and the others are indented by its width."""
    indent = " " * len(lead)
    yield wrapped(f"{lead}{advised.heading} {advised.when}", indent)
    for remedy in advised.remedies:
        option = f"{advised.now(remedy)}: " if remedy.option else ""
        yield wrapped(f"{indent}- {option}{remedy.change} {remedy.cost}", f"{indent}  ")
