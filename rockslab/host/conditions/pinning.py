"""Keeps a step on `cpus`, and has numactl place its memory by `memory_policy`, if there is one."""

import contextlib
import os
from typing import Iterator

from rockslab.host import Json, Refusal, programs
from rockslab.host.conditions import Scope


@contextlib.contextmanager
def around_step(arguments: Json, step: Scope) -> Iterator[None]:
    cpus, policy = set(arguments["cpus"]), arguments["memory_policy"]
    # The kernel would silently drop a missing CPU from the set.
    if not cpus <= os.sched_getaffinity(0):
        raise Refusal("Some of the CPUs that `tuning` names have gone offline. Bring them back, or start a new run.")
    if cpus:
        step.in_child.append(lambda: os.sched_setaffinity(0, cpus))
    if policy:
        programs.require("numactl")
        step.prefix += [str(programs.find("numactl")), policy, "--"]
    step.records["pinning"] = arguments
    yield
