"""What a run prints last."""

from textwrap import fill

from ..sweep import layout
from ..sweep.config import params_words
from . import sentences
from .findings import Findings
from .sentences import number

_MOST_FAILURES = 10


def summary_text(findings: Findings) -> str:
    parts = [*sentences.preamble(findings), _ranking(findings)]
    answers = {dataset.name: sentences.answer(findings, dataset) for dataset in findings.datasets}
    answers["All datasets together"] = sentences.pooled(findings)
    for name, said in answers.items():
        lines = [f"{s.text} {s.lead}" if s.kind == "plain" else f"{s.lead} {s.text}" for s in said]
        parts += ["\n".join([name, *(_item(line.strip()) for line in lines)])] if lines else []
    if failures := findings.failures:
        lines = [
            f"  - {sentences.failure(f)}\n    log: {findings.root / f.outcome.log}" for f in failures[:_MOST_FAILURES]
        ]
        lines += [f"  and {len(failures) - _MOST_FAILURES} more"] if len(failures) > _MOST_FAILURES else []
        parts.append("\n".join([f"{sentences.counted(len(failures), 'job')} failed; the next run tries again", *lines]))
    return "\n" + "\n\n".join([*parts, f"Report: {findings.root / layout.PAGE}"]).replace("−", "-") + "\n"


def _item(text: str) -> str:
    return fill(
        text, 116, initial_indent="  - ", subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def _ranking(findings: Findings) -> str:
    table = [["rank", "dataset", "segmentation", "tracker", "best setting", "perfect", "end to end", "gap", "work on"]]
    table += [
        [
            str(row["rank"] or ""),
            *(row[name] for name in ("dataset", "segmentation", "tracker")),
            params_words(row["setting"].params).replace("iou_", ""),
            *(number(row[name]) for name in ("tra_perfect", "tra_end_to_end", "gap")),
            row["work_on"] or ("(failed)" if row["failed"] else ""),
        ]
        for row in findings.summary
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in table)
    return "\n".join(["TRA gaps, largest first", *lines])
