"""What a host lets the lab tune, as rockslab/host/probe/survey.py found it."""

from rockslab.model import Model


class Knob(Model):
    present: bool = False
    writable: bool = False
    choices: tuple[str, ...] = ()


class Node(Model):
    cpus: str
    available_bytes: int


class DriveKnobs(Model):
    scheduler: Knob
    read_ahead: Knob
    discards: bool
    log_reader: str
    """The program that can read its log; empty where it keeps none."""


class Offered(Model):
    knobs: dict[str, Knob]
    cpus: tuple[int, ...]
    nodes: dict[int, Node]
    drives: dict[str, DriveKnobs]
    """By the kernel's name."""
    programs: tuple[str, ...]
    """Those installed, of the ones that tuning and the drives' logs need."""
