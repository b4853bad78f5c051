"""Fills the page's template. Everything is escaped, and everything that the page shows is inside it."""

import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import yaml

from ... import __version__
from ..._util.naming import ALL, PERFECT, counted
from ...measures.aogm import OPERATIONS
from ...measures.causes import CAUSES
from .. import sentences
from ..boards import Board
from ..details import Details
from ..findings import Findings
from ..incidents.catalog import CONSTANTS, Catalog
from ..plots import Plot, plots_of
from ..words import measure_name
from . import assets, breakdowns, leaders
from .crashes import crashes

PAGE_BYTES = 8_000_000  # to aim at, so that the page can be mailed
_BYTES_A_RESULT = 1000  # in the tables and the list of incidents
_LIBRARIES = ("numpy", "scipy", "pandas", "tifffile", "imagecodecs", "matplotlib", "snakemake")


@dataclass(frozen=True)
class Section:
    """What is made of a dataset's errors while they are at hand."""

    dataset: str
    plots: list[Plot]
    incidents: list[str]


def section(findings: Findings, details: Details) -> Section:
    """The pictures get what the plots and tables leave of the dataset's share of the page."""
    plots, share = plots_of(findings, details), PAGE_BYTES / len(findings.datasets)
    results = (findings.best["dataset"] == details.dataset).sum()
    taken = 4 / 3 * sum(len(plot.svg) for plot in plots) + _BYTES_A_RESULT * results
    room = min(max(share - taken, 0.15 * share), 0.75 * share)
    has_errors = details.errors["cause"].notna().any()
    return Section(details.dataset, plots, Catalog(findings, details).packed(room) if has_errors else [])


def render(findings: Findings, ranked: list[Board], sections: list[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "measure_name": measure_name, "meaning": leaders.meaning}
    import_map = assets.import_map()
    pooled = [ALL] if any(board.dataset == ALL for board in ranked) else []
    return environment.get_template("page.html").render(
        findings=findings,
        assets=assets,
        import_map=import_map,
        preamble=sentences.preamble(findings),
        crashes=crashes(findings),
        answers=[_answer(findings, ranked, name) for name in (*pooled, *findings.datasets)],
        measures=dict.fromkeys([findings.rank_by, *(name for board in ranked for name in board.measures)]),
        intervals=sentences.intervals(findings),
        gaps=breakdowns.gaps_table(findings),
        sections=[_shown(findings, section) for section in sections],
        causes=CAUSES,
        script_settings=CONSTANTS | {"output": findings.sweep.output},
        inputs=breakdowns.inputs_table(findings),
        operations=OPERATIONS,
        config=yaml.safe_dump(findings.config, sort_keys=False, allow_unicode=True, default_flow_style=None),
        versions={"tragap": __version__, "Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    )


def _answer(findings: Findings, ranked: list[Board], dataset: str) -> dict[str, Any]:
    own = [board for board in ranked if board.dataset == dataset]
    said = sentences.pooled(findings) if dataset == ALL else sentences.answer(findings, dataset)
    return {
        "name": dataset,
        "hint": leaders.leader(own[0]) if own else "no score",
        "cautions": [sentence for sentence in said if sentence.kind == "caution"],
        "sentences": [sentence for sentence in said if sentence.kind not in ("caution", "failed")],
        "boards": [leaders.board_table(findings, board) for board in own],
        "movies": list(breakdowns.movies_tables(findings, ranked, dataset)),
    }


def _shown(findings: Findings, section: Section) -> dict[str, Any]:
    name = section.dataset
    return vars(section) | {
        "name": name,
        "causes": breakdowns.causes_table(findings, name),
        "chosen": list(_chosen(findings, name)),
        "tables": [*breakdowns.measures_tables(findings, name), breakdowns.settings_table(findings, name)],
    }


def _chosen(findings: Findings, dataset: str) -> Iterator[tuple[str, str]]:
    for key in sorted(findings.scores.meaningful, key=lambda key: key.segmentation == PERFECT):
        if key.dataset == dataset and (line := sentences.chosen_yaml(findings, *key)):
            yield f"{key.tracker} on {key.segmentation}", line
