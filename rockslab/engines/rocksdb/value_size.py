"""The variable `value_size`, for the engines that take it as a flag of that name."""

from typing import Annotated

from rockslab.errors import LabError
from rockslab.request.settings import Settings
from rockslab.request.variables import Text, Variable, Variables

VALUE_SIZE = Variable(
    "The size of a value. The paced driver also takes a range, or shares of sizes and ranges.",
    for_each_host=True,
    default_in_words="the scenario's",
)


class ValueSizeVariables(Variables):
    value_size: Annotated[Text, VALUE_SIZE] = ""


def as_flag(settings: Settings) -> dict[str, str]:
    if not (size := settings.of(ValueSizeVariables).value_size):
        return {}
    if settings.flags.get("value_size", size) != size:
        raise LabError("`value_size` and the value_size in `flags` disagree. Give only one of them.")
    return {"value_size": size}
