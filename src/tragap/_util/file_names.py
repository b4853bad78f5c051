"""Users' names as file names."""

import re

from .digests import digest


def slug(name: str) -> str:
    """A name as a safe file name and wildcard. Names that differ only in case differ here too."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40].strip("-")
    return name if plain == name else f"{plain}_{digest(name)[:6]}"


def folder_name(name: str) -> str:
    """A name as it is, unless it cannot name a folder."""
    return slug(name) if "/" in name or name in (".", "..") else name
