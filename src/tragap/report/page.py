"""Fills the page's template. Everything is escaped, and everything that the page shows is inside it."""

import base64
import platform
from dataclasses import dataclass
from importlib.metadata import version
from math import floor, isnan
from pathlib import Path

import jinja2
import yaml

from .. import __version__
from ..measures.aogm import OPERATIONS
from . import sentences
from .details import Details
from .findings import Findings
from .plots import Plot, plots_of

_LIBRARIES = ("numpy", "scipy", "pandas", "tifffile", "imagecodecs", "matplotlib", "snakemake")
_LOG_TAIL_BYTES, _MOST_FAILURES = 1500, 100


@dataclass
class Section:
    dataset: str
    plots: list[Plot]


def section(findings: Findings, details: Details) -> Section:
    return Section(details.dataset, plots_of(findings, details))


def render(findings: Findings, sections: list[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": sentences.number,
        "data_url": _data_url,
        "words": sentences.params_words,
        "counted": sentences.counted,
    }
    environment.tests["nan"] = lambda value: value is None or isnan(value)
    scores = findings.summary[["tra_perfect", "tra_end_to_end"]].stack().dropna()
    return environment.get_template("page.html").render(
        findings=findings,
        sections=sections,
        say=sentences,
        pooled=sentences.pooled(findings),
        failures=[
            (failure, _tail(Path(findings.sweep.output, failure.log))) for failure in findings.failures[:_MOST_FAILURES]
        ],
        lowest=min(0.99, floor(100 * min(scores, default=0)) / 100),
        operations=OPERATIONS,
        config=yaml.safe_dump(findings.config, sort_keys=False, allow_unicode=True, default_flow_style=None),
        versions={"tragap": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    )


def _data_url(content: str | bytes) -> str:
    kind, data = ("svg+xml", content.encode()) if isinstance(content, str) else ("png", content)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _tail(log: Path) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""
