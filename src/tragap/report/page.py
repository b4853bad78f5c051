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
from ..measures.catalog import MEASURES
from ..sweep.config import Config, params_words
from ..sweep.download import without_secrets
from ..sweep.merging import Dataset, Setting
from ..sweep.tables import further_measures
from . import sentences
from .findings import Findings
from .gallery import Mistake
from .plots import Plot

_LIBRARIES = ("numpy", "scipy", "pandas", "tifffile", "imagecodecs", "matplotlib", "snakemake")
_LOG_TAIL_BYTES, _MOST_FAILURES = 1500, 100


@dataclass
class Section:
    dataset: Dataset
    best: list[Setting]
    plots: list[Plot]
    mistakes: list[Mistake]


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
        "words": params_words,
        "counted": sentences.counted,
    }
    environment.tests["nan"] = lambda value: value is None or isnan(value)
    scores = [
        row[name] for row in findings.summary for name in ("tra_perfect", "tra_end_to_end") if not isnan(row[name])
    ]
    measures = further_measures(findings.datasets, findings.config["metrics"])
    return environment.get_template("page.html").render(
        findings=findings,
        sections=sections,
        say=sentences,
        pooled=sentences.pooled(findings),
        failures=[
            (failure, _tail(findings.root / failure.outcome.log)) for failure in findings.failures[:_MOST_FAILURES]
        ],
        lowest=min(0.99, floor(100 * min(scores, default=0)) / 100),
        operations=OPERATIONS,
        measures={name: MEASURES[name].meaning for name in measures},
        config=yaml.safe_dump(
            _shareable(findings.config), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
        versions={"tragap": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    )


def _shareable(config: Config) -> Config:
    """The page is made to be mailed, and a link to private data may carry a password or token."""
    datasets = {
        name: dataset | ({"url": without_secrets(dataset["url"])} if "url" in dataset else {})
        for name, dataset in config["datasets"].items()
    }
    return config | {"datasets": datasets}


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
