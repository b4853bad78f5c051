"""Short names for values."""

import hashlib
import json

import msgspec


def digest(value: object) -> str:
    """The same for equal records, lists and mappings, in any order of the keys. Stored results are named by it."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=msgspec.to_builtins).encode()).hexdigest()[:16]
