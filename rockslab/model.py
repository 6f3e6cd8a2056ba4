"""The base of every typed value, and the one place where pydantic's complaints become messages."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from rockslab.errors import LabError, unknown


class Model(BaseModel):
    """Frozen, and strict about keys: a misspelt one is an error with the nearest valid name."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _know_every_key(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            for key in data:
                if key not in cls.model_fields:
                    raise unknown("key", str(key), cls.model_fields)
        return data

    @classmethod
    def read(cls, data: object, origin: str) -> Self:
        """Validate data that a user wrote, or a file that the lab stored. `origin` starts the error message."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise LabError("\n".join(_explain(origin, problem) for problem in error.errors()[:5])) from None

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


def _explain(origin: str, problem: Mapping[str, Any]) -> str:
    path = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    if problem["type"] == "missing":
        return f"{origin}: `{path}` is missing. Add it."
    if problem["type"] == "value_error":
        reason = str(problem["ctx"]["error"])
    elif problem["type"] in ("dict_type", "model_type"):
        reason = f"Expected `name: value` pairs, not {problem['input']!r:.80}."
    else:
        reason = f"{problem['msg']}, not {problem['input']!r:.80}."
    return f"{origin}: `{path}`: {reason}" if path else f"{origin}: {reason}"
