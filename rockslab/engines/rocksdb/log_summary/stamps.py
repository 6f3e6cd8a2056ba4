"""The time stamp of a line, as RocksDB writes it or as the program that embeds RocksDB does."""

import re
from calendar import month_abbr
from datetime import UTC, datetime
from functools import lru_cache

TIME_ZONE_STEP_SECONDS = 900
_LONGEST_PREFIX = 160
_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d)(?:[.,](?P<fraction>\d{1,9}))?"
_OWN_FORM = re.compile(rf"(?P<year>2\d{{3}})(?<!Log Time \d{{4}})/(?P<month>\d\d)/(?P<day>\d\d)-{_CLOCK}")
_OTHER_FORMS = (
    re.compile(rf"(?P<year>2\d{{3}})[-/](?P<month>\d\d)[-/](?P<day>\d\d)[T ]{_CLOCK}"),  # Ceph, TiKV, MySQL, log4j
    re.compile(rf"[IWEF](?P<year>\d{{4}}|\d\d|)(?P<month>\d\d)(?P<day>\d\d) {_CLOCK}"),  # glog
    re.compile(rf"(?P<year>)\b(?P<month>[A-Z][a-z][a-z]) +(?P<day>\d\d?) {_CLOCK}"),  # syslog
)


def stamp_of(line: str) -> float | None:
    """In seconds, on the LOG's own clock.

    A short fraction is rounded up. RocksDB logs a stall just after the end of the job before it, and the stall must
    not seem to come first.
    """
    if line[10:11] == "-" and line[26:27] == " " and line[20:26].isdecimal() and (whole := _own_seconds(line[:20])):
        return whole + int(line[20:26]) / 1e6
    return _any_stamp(line)


@lru_cache(maxsize=64)
def _own_seconds(text: str) -> float | None:
    """Most lines begin with RocksDB's own stamp, and share its second with many others."""
    return _any_stamp(f"{text}000000")


def _any_stamp(line: str) -> float | None:
    """A journal puts its stamp in front of RocksDB's own, which is the more exact. Of others, the first counts."""
    match = _OWN_FORM.search(line, 0, _LONGEST_PREFIX)
    end = _LONGEST_PREFIX
    for form in () if match else _OTHER_FORMS:
        if earlier := form.search(line, 0, end):
            match, end = earlier, earlier.start()
    if not match:
        return None
    whole = _whole_seconds(match["year"], match["month"], match["day"], match["clock"])
    fraction = (match["fraction"] or "").ljust(6, "9")
    return None if whole is None else whole + float(f"0.{fraction}")


@lru_cache(maxsize=64)
def _whole_seconds(year: str, month: str, day: str, clock: str) -> float | None:
    """A stamp without a year is taken to be of this year."""
    try:
        whole_year = int(year.rjust(3, "0").rjust(4, "2")) if year else datetime.now(UTC).year
        month_number = int(month) if month.isdigit() else list(month_abbr).index(month)
        hour, minute, second = map(int, clock.split(":"))
        return datetime(whole_year, month_number, int(day), hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        return None


def show_stamp(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}"
