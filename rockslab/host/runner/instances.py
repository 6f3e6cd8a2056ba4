"""Several processes that run one step at once. Each has a subfolder of its name in the step's folder and places."""

import glob
import os
from typing import Dict, List, NamedTuple, Set

from rockslab.host import Json

PREFIX = "instance-"
_NODES = "/sys/devices/system/node"
_MEETING = "meeting"


class Process(NamedTuple):
    """What the runner starts for a command."""

    name: str
    """Empty for a command without instances."""
    command: Json
    folder: str
    env: Dict[str, str]
    cpus: Set[int]
    """Empty where it may use all that the step may."""


def processes_of(command: Json, step_folder: str, inspection: str = "") -> List[Process]:
    """Those of a step, or those of one of its inspections."""
    instances = command.get("instances") or {"": command}
    pinned = command.get("conditions", {}).get("pinning", {}).get("cpus")
    shares = (
        spread(len(instances), _cpus_by_node(), set(pinned or os.sched_getaffinity(0))) if len(instances) > 1 else []
    )
    processes = []
    for index, (name, own) in enumerate(instances.items()):
        # A program that reads these can keep in step with the other instances.
        meeting = {"ROCKSLAB_INSTANCE": f"{index + 1}/{len(instances)}", "ROCKSLAB_MEETING": f"../{_MEETING}"}
        processes.append(
            Process(
                name=name,
                command=own["inspections"][inspection] if inspection else own,
                folder=os.path.normpath(os.path.join(step_folder, name, inspection)),
                env=meeting if name and not inspection else {},
                cpus=shares[index] if shares else set(),
            )
        )
    return processes


def spread(count: int, nodes: List[Set[int]], allowed: Set[int]) -> List[Set[int]]:
    """The CPUs of each instance. The kernel takes a process's memory from its own node. Empty on a single node."""
    usable = [node & allowed for node in nodes if node & allowed]
    if len(usable) < 2:
        return []
    if count >= len(usable):
        return [usable[index % len(usable)] for index in range(count)]
    return [set().union(*usable[index::count]) for index in range(count)]


def _cpus_by_node() -> List[Set[int]]:
    nodes = []
    for node in sorted(glob.glob(_NODES + "/node[0-9]*")):
        nodes.append({int(os.path.basename(link)[len("cpu") :]) for link in glob.glob(node + "/cpu[0-9]*")})
    return nodes


def output_folders(step_folder: str) -> List[str]:
    """Where the programs of a step wrote their output."""
    return sorted(glob.glob(os.path.join(glob.escape(step_folder), PREFIX + "*"))) or [step_folder]
