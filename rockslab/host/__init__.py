"""What runs on the hosts: standard library only, Python 3.6 syntax, and no knowledge of any engine."""

from typing import Any, Dict

Json = Dict[str, Any]


class Refusal(Exception):
    """A message for the user, which reaches the control node as a `LabError`."""
