"""The base of every typed value, and the one place where pydantic's complaints become messages."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator

from rockslab.errors import LabError, unknown

STORED = "stored"


class Model(BaseModel):
    """Frozen, and strict about keys: a misspelt one is an error with the nearest valid name."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _know_every_key(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, Mapping) or data.keys() <= cls.model_fields.keys():
            return data
        if info.context != STORED:
            raise unknown("key", next(str(key) for key in data if key not in cls.model_fields), cls.model_fields)
        return {key: value for key, value in data.items() if key in cls.model_fields}

    @classmethod
    def read(cls, data: object, origin: str, context: str = "") -> Self:
        """Validate data that a user wrote. `origin` starts the error message."""
        try:
            return cls.model_validate(data, context=context)
        except ValidationError as error:
            raise LabError("\n".join(_explain(origin, problem) for problem in error.errors()[:5])) from None

    @classmethod
    def read_stored(cls, data: object, origin: str) -> Self:
        """A later release may have stored keys that this one does not know. They are ignored, at every depth."""
        return cls.read(data, origin, STORED)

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
