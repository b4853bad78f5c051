"""Fits a config to the schema: forgives how people type, fills in defaults, and words what is still wrong."""

import json
import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from difflib import get_close_matches
from typing import Any

import jsonschema

from ..._util import bundle
from ..._util.problems import InputError
from .file import read_config_file

Config = dict[str, Any]

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_TYPES = {
    "string": "text",
    "object": "a set of keys",
    "array": "a list",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "empty",
}
_BOUNDS = {"minimum": "at least", "maximum": "at most", "exclusiveMinimum": "above"}


def conform(config: Mapping[str, Any]) -> Config:
    schema = read_config_file(bundle.ROOT / "workflow" / "schemas" / "config.schema.yaml")
    tidy: Config = _tidy(config, schema)
    errors = jsonschema.Draft202012Validator(schema).iter_errors(tidy)
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    if error := min(errors, key=lambda error: error.validator != "additionalProperties", default=None):
        raise InputError(f"{'.'.join(['config', *map(str, error.absolute_path)])}: {_cause(error)}")
    return tidy


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(name.lower(), list(known), 1, 0)
    return f"unknown {what} {name!r}" + (f"; did you mean {nearest[0]!r}?" if nearest else "")


def _tidy(value: Any, schema: Mapping[str, Any]) -> Any:
    kind, known = schema.get("type"), schema.get("properties", {})
    if isinstance(value, Mapping):
        rest = schema.get("additionalProperties") or {}
        defaults = {key: part["default"] for key, part in known.items() if "default" in part}
        if value in ({"movie": None}, {"dataset": None}):
            return dict(value)
        return deepcopy(defaults) | {
            str(key): _tidy(item, known.get(key, rest))
            for key, item in value.items()
            if item is not None or key not in known
        }
    if isinstance(value, list | tuple) or kind == "array":
        return [
            _tidy(item, schema.get("items", {})) for item in (value if isinstance(value, list | tuple) else [value])
        ]
    # YAML takes 1e-3 for text, and --config hands every nested value over as text.
    if (
        isinstance(value, str)
        and _NUMBER.fullmatch(value)
        and (kind in ("number", "integer") or (not schema and "e" in value.lower()))
    ):
        value = float(value)
    if isinstance(value, float) and (value != value or abs(value) > 1e300) and schema:
        return str(value)
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if kind == "string" and isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return value if isinstance(value, str | int | float | None) else str(value)


def _cause(error: Any) -> str:
    rule, limit, given = error.validator, error.validator_value, json.dumps(error.instance, ensure_ascii=False)[:60]
    if error.instance in ({"movie": None}, {"dataset": None}):  # which is how YAML reads {movie}
        return f'put quotes round "{{{next(iter(error.instance))}}}", or YAML takes it for a set of keys'
    if rule == "additionalProperties":
        known = error.schema["properties"]
        return unknown("key", next(key for key in error.instance if key not in known), known)
    if rule == "type":
        hint = "; quote a path that starts with {" if isinstance(error.instance, dict) and "string" in limit else ""
        kinds = " or ".join(_TYPES[kind] for kind in ([limit] if isinstance(limit, str) else limit))
        return f"must be {kinds}, not {given}{hint}"
    if rule in _BOUNDS:
        return f"must be {_BOUNDS[rule]} {limit}, not {given}"
    if rule in ("minItems", "minProperties", "minLength"):
        return "must not be empty"
    if rule == "pattern" and error.absolute_path[-1] in ("function", "linker"):
        return f"must be file.py:name or package.module:name, not {given}"
    return "must be a path or false" if rule == "not" else str(error.message)
