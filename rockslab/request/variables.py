"""How a variable is declared: as a field of a model, with a `Variable` in its annotation.

    detach: Annotated[Truth, Variable("Start the run and return.", Aspect.RUN)] = False

The lab's own variables are in settings.py, and an engine's are in the model that `Engine.variables` names.
Everything else reads these declarations: `make format` writes the roles' argument specs and the manual from them.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from typing import Annotated, Any, NamedTuple, Self, cast

from pydantic import BeforeValidator

from rockslab.model import Model

PREFIX = "rockslab_"
"""Every variable also has a name that starts with this."""

Text = Annotated[str, BeforeValidator(lambda value: str(value).strip())]


class Aspect(Enum):
    """What a variable decides. The value is its heading in the manual."""

    RUN = "What to run"
    """The user chooses these anew for a `rerun`."""
    WORK = "The work"
    """What one measurement does. A command that repeats a measurement repeats these."""
    REPEATS = "Repeats"
    BUILD = "The build"
    HOST = "Where and how a host runs it"
    PLAYBOOK = "Playbooks and roles"


class Feature(NamedTuple):
    """Something that a scenario must have before a variable can apply to it. An engine may define its own."""

    words: str


KEYS = Feature("a number of keys")
THREADS = Feature("a step that takes a number of threads and is no load")
DURATION = Feature("a step that runs for a time and is no load")
TIME_LIMIT = Feature("a step that has a time limit")
VARIANTS = Feature("a variant of that name")
SETTLING = Feature("a timed write or a load before a measurement, and for a share, that load on a db_bench")
CACHING = Feature("a database of RocksDB or LevelDB that the lab loads, and that is not on a tmpfs")
INSTANCES = Feature("a database of RocksDB or LevelDB that the lab loads")
OWN_WAL = Feature("a scenario that keeps its WAL apart from its data")
ROCKSDB = Feature("a step that runs RocksDB")
COMPILING = Feature("a program that the lab builds")
QUALIFYING = Feature("a step that qualifies storage")


@dataclass(frozen=True)
class Variable:
    help: str
    """Whole sentences in Markdown. Links start from docs/."""
    aspect: Aspect = Aspect.WORK
    roles: tuple[str, ...] = ("probe",)
    """Those that take it: `role`, or `role/entry` for another entry point than `main`."""
    for_each_host: bool = False
    """Each host may have a value of its own."""
    needs: Feature | None = None
    default_in_words: str = ""
    """For the manual, where the field's default does not say it."""
    choices: tuple[str, ...] = ()
    """The values that a shell completes."""
    ansible_type: str = ""
    """For the roles' argument specs, where the field's type does not say what may be typed."""
    names_a_file: bool = False
    """A stored run may not choose a file or a program, so the user may name it again for a `rerun`."""
    runs_code: bool = False
    """It can make a host run any code, so no printed command takes it from someone else's run."""
    is_swept: bool = False
    """Its value is a list, and each item is a point of a sweep."""
    may_hold_the_time: bool = False
    """It is often a template with the time, and then differs at each reading."""

    # `Variables.declared` takes the rest from the field.
    name: str = ""
    type: Any = None
    default: Any = None
    engines: tuple[str, ...] = ()
    """Those that apply it. It is empty for the lab's own variables."""

    @property
    def plain_help(self) -> str:
        """Without the links."""
        return re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", self.help)

    @property
    def is_fixed_by_rerun(self) -> bool:
        return self.aspect is not Aspect.RUN and not self.names_a_file


class Variables(Model):
    """A model whose fields are variables."""

    @classmethod
    @cache
    def declared(cls) -> dict[str, Variable]:
        variables = {}
        for name, field in cls.model_fields.items():
            for note in field.metadata:
                if isinstance(note, Variable):
                    variables[name] = replace(note, name=name, type=field.annotation, default=field.default)
        return variables

    @classmethod
    def among(cls, given: dict[str, Any]) -> Self:
        """Read this model's variables, and leave the others."""
        values = {name: value for name, value in given.items() if name in cls.declared()}
        # Building a model's checks takes milliseconds, and the defaults need none.
        return cls.read(values, "Variables") if values else cast(Self, cls.model_construct())
