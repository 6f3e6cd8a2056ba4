"""A drive's rated writes, as its data sheet gives them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from rockslab.errors import LabError

DAYS_IN_A_YEAR = 365
_USUAL_WARRANTY_YEARS = 5
_TERABYTES = {"tb": 1, "pb": 1000, "tib": 2**40 / 1e12, "pib": 2**50 / 1e12}
_NUMBER = r"\d{1,3}(?:,\d{3})+|\d{1,9}(?:\.\d{0,9})?|\.\d{1,9}"
_TOTAL = re.compile(rf"(?P<amount>{_NUMBER})(?P<unit>[tp]i?b)w?")
_DAILY = re.compile(rf"(?P<amount>{_NUMBER})dwpd(?:(?:for|over|[,/x×@])?\(?(?P<years>{_NUMBER})y(?:ears?|rs?)?\)?)?")


def _number(text: str) -> float:
    return float(text.replace(",", ""))


def _endurance(value: object) -> str:
    text = "".join(str(value).lower().split())
    if value is None or not text:
        return ""
    if (total := _TOTAL.fullmatch(text)) and _number(total["amount"]):
        return f"{_number(total['amount']) * _TERABYTES[total['unit']]:.3f}".rstrip("0").rstrip(".") + " TB"
    if daily := _DAILY.fullmatch(text):
        writes, years = _number(daily["amount"]), _number(daily["years"] or str(_USUAL_WARRANTY_YEARS))
        if writes and years:
            return f"{writes:g} DWPD for {years:g} years"
    raise LabError(
        f"{value!r:.80} is not a drive's rated writes with their unit. "
        "Write it as 7000TB, as 7PB, or as `1 DWPD for 5 years`."
    )


Endurance = Annotated[str, BeforeValidator(_endurance)]
"""`7000 TB` or `1 DWPD for 5 years`, of one drive. It is empty where none is given."""


def rated_bytes(endurance: str, capacity_bytes: int) -> float:
    amount, unit, *rest = endurance.split()
    if unit == "TB":
        return float(amount) * 1e12
    return float(amount) * capacity_bytes * DAYS_IN_A_YEAR * float(rest[1])
