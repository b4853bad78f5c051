"""Short names for values."""

import hashlib

import msgspec


def digest(value: object) -> str:
    """The same for equal records, lists and mappings, in any order of the keys."""
    return hashlib.sha256(msgspec.json.encode(value, order="sorted", enc_hook=str)).hexdigest()[:16]
