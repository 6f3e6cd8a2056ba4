"""Warnings from the host's state before and after a step: CPUs that were held back, and knobs that moved."""

from collections.abc import Mapping
from typing import Any

_NOTICEABLE_SHARE = 0.01


def state_warnings(record: Mapping[str, Any], seconds: float) -> list[str]:
    """`record` is that of rockslab/host/conditions/host_state.py."""
    if "after" not in record:
        return []
    before, after, warnings = record["before"], record["after"], []
    if after["thermal_events"] > before["thermal_events"]:
        warnings.append("The CPUs throttled themselves because of heat. Check the cooling and run again.")
    held = [last - before["quota_seconds"].get(path, last) for path, last in after["quota_seconds"].items()]
    if max(held, default=0) > _NOTICEABLE_SHARE * seconds:
        warnings.append("A cgroup's CPU quota throttled the step. Lift the quota, or lower `threads`.")
    for knob, first in before["knobs"].items():
        last, expected = after["knobs"].get(knob, first), record["expected"].get(knob, first)
        if last != first:
            warnings.append(
                f"Something changed {knob} from {first} to {last} during the step. Stop it, be it tuned or udev."
            )
        elif first != expected:
            warnings.append(
                f"The step ran with {knob} {first}, not the recorded {expected}. Something else changed it."
            )
    return warnings
