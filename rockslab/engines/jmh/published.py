"""The published rows that a scenario carries in `extra.published`."""

from typing import NamedTuple

from pydantic import Field

from rockslab.errors import LabError
from rockslab.model import Model
from rockslab.request.model import Scenario

BEFORE, AFTER = "before", "bytebuffer_fixed"
FIRST_RELEASE_AFTER = (7, 10)
SHAPE = ("columnFamilyTestType", "keyCount", "keySize", "multiGetSize", "valueSize")
"""The parameters that the report gives."""
AS_PUBLISHED = {"blockCacheSize": str(8 << 20), "compression": "snappy"}
"""The others. The published runs left them at the defaults of their release."""


class PublishedRow(NamedTuple):
    stage: str
    method: str
    columnFamilyTestType: str
    keyCount: int
    keySize: int
    multiGetSize: int
    """0 for a method that reads one key."""
    valueSize: int
    ops_per_sec: float
    error: float

    @property
    def is_empty_method(self) -> bool:
        """The published MultiGet returns at once unless the batch is smaller than the key count."""
        return self.multiGetSize >= self.keyCount

    def params(self) -> dict[str, str]:
        return {name: str(value) for name in SHAPE if (value := getattr(self, name))} | AS_PUBLISHED


class _Extra(Model):
    published: tuple[PublishedRow, ...] = Field(default=(), max_length=10_000)


def published_rows(scenario: Scenario, is_stored: bool = True) -> tuple[PublishedRow, ...]:
    rows = (_Extra.read_stored if is_stored else _Extra.read)(scenario.extra, "extra").published
    if any(not 0 <= row.error < row.ops_per_sec for row in rows):
        raise LabError("extra: each published row needs an error that is smaller than its calls/s.")
    return rows


def before_and_after(
    scenario: Scenario, method: str, params: dict[str, str]
) -> tuple[PublishedRow, PublishedRow] | None:
    """Never a pair that timed an empty method."""
    rows = {
        row.stage: row
        for row in published_rows(scenario)
        if (row.method, row.params()) == (method, params | AS_PUBLISHED) and not row.is_empty_method
    }
    return (rows[BEFORE], rows[AFTER]) if rows.keys() >= {BEFORE, AFTER} else None
