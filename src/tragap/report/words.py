"""Numbers, names and settings as a sentence or a table shows them."""

import json
from collections.abc import Container, Iterable, Mapping
from math import floor, isnan, log10
from typing import Any, NamedTuple

from .._util.naming import ALL, STITCHERS


class Sentence(NamedTuple):
    text: str
    kind: str = "plain"  # or caution, aside, or a verdict: better, worse, enough, mixed, unknown, failed
    lead: str = ""  # the conclusion, which follows a plain text and opens any other


def number(value: float | None, signed: bool = False) -> str:
    if value is None or isnan(value):
        return "n/a"
    digits = 1 - floor(log10(abs(value))) if 1e-8 < abs(value) < 0.001 else 4
    return f"{round(value, digits) + 0:{'+' if signed else ''}.{digits}f}".replace("-", "−")


def listed(names: Iterable[object], most: int = 10) -> str:
    """`a, b and c`, or `a, b and 5 more`."""
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def params_words(params: str | Mapping[str, Any]) -> str:
    """A setting, or its JSON text, as `a=1, b=2`."""
    setting = json.loads(params or "{}") if isinstance(params, str) else params
    return ", ".join(f"{key}={value}" for key, value in setting.items())


def measure_name(name: str) -> str:
    """As the field writes it: `OP_CLB`, but `division F1`."""
    is_acronym = "_" not in name or name.startswith("op_")
    if is_acronym or name.startswith("tra_"):
        return name.upper() if is_acronym else name.replace("tra_", "TRA ", 1)
    return name.replace("_", " ").replace("f1", "F1").replace("jaccard", "Jaccard")


def place(dataset: str, segmentation: str, trackers: Container[str]) -> str:
    """Where a claim holds, as the opening of its sentence."""
    masks = f"{segmentation}'s own masks" if segmentation in trackers else f"the {segmentation} segmentation"
    return f"{'Over all datasets' if dataset == ALL else f'In {dataset}'}, on {masks}"


def subject(tracker: str) -> str:
    return "the stitcher" if tracker.partition(" / ")[0] in STITCHERS else tracker
