"""The last step of a sweep: writes the tables, the plots, the page and the terminal's summary."""

import os
from pathlib import Path

from .._util import atomic
from ..sweep import comparison, layout, tables
from ..sweep.details import details_of
from ..sweep.store import Store
from .findings import Findings
from .gallery import Gallery
from .page import Section, render
from .plots import plots_of
from .terminal import summary_text


def build(root: Path) -> None:
    """All files are drafted before the first is put in place, and the mark of a finished sweep comes last."""
    store, findings = Store(root), Findings(root)
    store.withdraw_finals()
    gallery = Gallery(store)
    with atomic.temporary(store.scratch) as drafts:
        texts = _texts(findings, gallery, drafts / "errors.csv")
        plots = [name for name in texts if name not in layout.FINALS]
        store.claim([*plots, *gallery.kept])
        for name, text in texts.items():
            (drafts / name).parent.mkdir(parents=True, exist_ok=True)
            (drafts / name).write_text(text, encoding="utf-8", errors="replace", newline="")
        for name in (*plots, *layout.FINALS):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(drafts / name, root / name)
    store.clean(findings.plan, keep=[*plots, *gallery.kept])
    store.write(layout.SUMMARY, summary_text(findings))
    if not findings.failures:
        store.mark_finished(findings.plan)


def _texts(findings: Findings, gallery: Gallery, errors_file: Path) -> dict[str, str]:
    """The text of each file by its name. The errors can be many, so they go to their file a dataset at a time."""
    texts, sections, by_length = dict[str, str](), [], []
    with errors_file.open("w", encoding="utf-8", errors="replace", newline="") as errors:
        errors.write(tables.table_text([], tables.ERRORS))
        for dataset in findings.datasets:
            details = details_of(findings.root, dataset, findings.weights)
            for detail in details:
                errors.write(tables.errors_text(dataset, detail))
                by_length += tables.by_length_rows(dataset, detail)
            compared = findings.comparisons_of(dataset.name)
            plots = plots_of(dataset, details, compared, findings.weights, findings.config["margin"])
            texts |= {f"plots/{layout.folder_name(dataset.name)}/{plot.name}.svg": plot.svg for plot in plots}
            sections.append(Section(dataset, [d.setting for d in details], plots, gallery.mistakes(dataset, details)))
    return texts | {
        "scores.csv": tables.scores_text(findings.datasets, findings.config["metrics"]),
        "gaps.csv": tables.ranking_text([row for rows in findings.gaps.values() for row in rows]),
        "summary.csv": tables.ranking_text(findings.summary),
        "comparisons.csv": tables.table_text(findings.comparisons, comparison.COLUMNS),
        "by_length.csv": tables.table_text(by_length, tables.BY_LENGTH),
        layout.PAGE: render(findings, sections),
    }
