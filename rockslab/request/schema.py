"""The JSON Schema of a scenario file, made from the model that reads one."""

from typing import Any

from rockslab.request.model import SIZES, STORAGE_KINDS, Scenario

_SCALARS = ["string", "number", "boolean", "null"]
_FLAGS = {
    "type": ["object", "string", "array", "null"],
    "description": "A mapping, or a command line. A list is a sweep.",
}


def _as_typed(node: dict[str, Any]) -> dict[str, Any]:
    """People write `500M` for a number, and an empty value removes what `extends` brought."""
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    if "anyOf" in node:
        return _as_typed(node["anyOf"][0])
    if node.get("type") == "array":
        return {"type": ["array", *_SCALARS]}
    if node.get("type") != "object":
        return {"type": _SCALARS} if "type" in node else {}
    if "properties" not in node:
        values = node.get("additionalProperties", True)
        return {
            "type": ["object", "null"],
            "additionalProperties": _as_typed(values) if isinstance(values, dict) else True,
        }
    properties = {name: _FLAGS if name == "flags" else _as_typed(item) for name, item in node["properties"].items()}
    return {"type": ["object", "null"], "properties": properties, "additionalProperties": False}


def scenario_schema(engines: list[str]) -> dict[str, Any]:
    model = Scenario.model_json_schema()
    parts = {name: _as_typed(part) for name, part in model["$defs"].items() if name not in ("Deviation", "Finding")}
    schema = _as_typed(model)
    keys = schema["properties"]
    del keys["changes"]
    keys["extends"] = {"type": "string", "description": "A shipped scenario, or a path from this file."}
    keys["engine"] = parts["Step"]["properties"]["engine"] = {"enum": [*engines, None]}
    keys["sizes"]["propertyNames"] = {"enum": list(SIZES)}
    keys["storage"] |= {
        "propertyNames": {"enum": ["data", "wal"]},
        "additionalProperties": {"enum": [*STORAGE_KINDS, None]},
    }
    for part in ("Variant", "Size"):
        parts[part]["properties"]["steps"]["additionalProperties"] = _FLAGS
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "rockslab scenario",
        **schema,
        "type": "object",
        "$defs": parts,
    }
