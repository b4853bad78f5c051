"""What a run prints last: the leaderboard, and as much of the rest as fits one screen."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath
from textwrap import fill
from typing import Any

import pandas as pd

from ..analysis.names import ALL, KEYS, PERFECT
from . import files, sentences
from .advice import cause_words
from .findings import Findings
from .words import Sentence, counted, listed, measure_name, number, params_words

HEIGHT, WIDTH = 48, 120
_SHORTEST_CELL = 12


def summary_text(findings: Findings) -> str:
    report = f"Report: {PurePath(findings.sweep.output, files.PAGE)}"
    for parts in _drafts(findings):
        text = "\n\n".join(filter(None, [*parts, report]))
        if text.count("\n") + 2 <= HEIGHT:
            break
    printable = "".join(c if c.isprintable() or c == "\n" else " " for c in text.replace("−", "-"))
    return f"\n{printable}\n"


def _drafts(findings: Findings) -> Iterator[list[str]]:
    """Ever shorter ways to say it."""
    answers = {dataset: sentences.answer(findings, dataset) for dataset in findings.datasets}
    said = [sentence for answer in answers.values() for sentence in answer]
    pooled, intervals = sentences.pooled(findings), sentences.intervals(findings)
    notices = "\n".join(fill(line, WIDTH) for line in sentences.preamble(findings))
    board, summary = findings.leaderboard, findings.summary
    whole = _leaderboard(findings, board)
    yield [
        whole,
        notices,
        _gaps(summary),
        _items(said + pooled + intervals),
        _chosen(findings),
        _failures(findings, 10),
    ]
    claims = [Sentence(s.lead.removesuffix(":") + ".") for s in said if s.lead and s.kind != "plain"]
    asides = _shared(answers)
    ends = _end_to_end(board)
    for shown, words in (
        (whole, claims + pooled + intervals + asides),
        (_leaderboard(findings, ends), pooled + intervals + asides),
    ):
        yield [shown, notices, _gaps(summary), _items(words), _chosen(findings), _failures(findings, 10)]
    yield from _overviews(findings, ends, notices, intervals + asides + pooled)


def _overviews(findings: Findings, board: pd.DataFrame, notices: str, said: list[Sentence]) -> Iterator[list[str]]:
    """The board over all datasets and each dataset's winner, then with fewer sentences, then with fewer rows."""
    own = board[board["dataset"] != ALL]
    overall = board[board["dataset"] == ALL] if len(own) < len(board) else own
    winners = own.sort_values("value", ascending=False, kind="stable").drop_duplicates("dataset").sort_index()

    def draft(sentence_count: int, rows: int) -> list[str]:
        shown = overall.sort_values("rank", kind="stable").head(rows).sort_index()
        cut = [
            counted(n, noun)
            for n, noun in ((len(overall) - len(shown), "row"), (len(said) - sentence_count, "note"))
            if n
        ]
        return [
            _leaderboard(findings, shown),
            notices,
            _winners(findings, winners, rows),
            _items([*said[:sentence_count], *([Sentence(f"The report has {listed(cut)} more.")] if cut else [])]),
            _failures(findings, min(4, rows // 3)),
        ]

    for count in range(min(len(said), HEIGHT // 2), -1, -1):
        yield draft(count, HEIGHT)
    for rows in range(min(HEIGHT, max(len(overall), len(winners), 3)), 2, -1):
        yield draft(0, rows)


def _end_to_end(board: pd.DataFrame) -> pd.DataFrame:
    """Without the perfect segmentation, wherever there is another."""
    real = board["segmentation"] != PERFECT
    return board[real | ~real.groupby(board["dataset"]).transform("any")]


def _shared(answers: dict[str, list[Sentence]]) -> list[Sentence]:
    """Each caution and aside once, with the datasets that it is about. Cautions come first."""
    datasets: dict[Sentence, list[str]] = {}
    for dataset, answer in answers.items():
        for sentence in answer:
            if sentence.kind in ("caution", "aside"):
                datasets.setdefault(sentence, []).append(dataset)
    return [
        sentence if sentence.text.startswith(f"In {names[0]},") else Sentence(f"{listed(names, 3)}: {sentence.text}")
        for sentence, names in sorted(datasets.items(), key=lambda item: item[0].kind != "caution")
    ]


def _leaderboard(findings: Findings, board: pd.DataFrame) -> str:
    board = board.iloc[(board["segmentation"] == PERFECT).argsort(kind="stable")]
    measure, baseline = measure_name(findings.rank_by), findings.config.get("baseline") or "the stitcher"
    header = ["dataset", "segmentation", "rank", "tracker", measure, "difference", "95% interval", "verdict"]
    rows = [
        [row.dataset, row.segmentation, _rank(row.rank), row.tracker, number(row.value), *_against(row)]
        for row in board.itertuples()
    ]
    return _table(
        f"Leaderboard: mean {measure} at held-out settings, and each tracker against {baseline}", header, rows
    )


def _against(row: Any) -> list[str]:
    return [
        "" if pd.isna(row.difference) else number(row.difference, True),
        "" if pd.isna(row.low) else f"{number(row.low, True)} to {number(row.high, True)}",
        _verdict(row),
    ]


def _verdict(row: Any) -> str:
    return f"({row.note})" if pd.isna(row.value) else row.verdict.replace("stitcher is ", "stitcher ")


def _gaps(summary: pd.DataFrame) -> str:
    header = [*KEYS, "best setting", "perfect", "end to end", "gap", "work on"]
    rows = [
        [
            *(row.dataset, row.segmentation, row.tracker, params_words(row.params).replace("iou_", "")),
            *map(number, (row.tra_perfect, row.tra_end_to_end, row.gap)),
            row.work_on or ("(failed)" if row.failed else ""),
        ]
        for row in summary.itertuples()
    ]
    return _table("TRA gaps, largest first", header, rows)


def _winners(findings: Findings, winners: pd.DataFrame, most: int) -> str:
    largest = findings.causes[findings.causes["cause"] != "bridge"].drop_duplicates(KEYS)[[*KEYS, "cause"]]
    table = winners.merge(findings.summary[[*KEYS, "gap", "work_on"]], how="left", on=KEYS).merge(
        largest, how="left", on=KEYS
    )
    header = ["dataset", "best tracker", measure_name(findings.rank_by), "verdict", "gap", "work on", "largest cause"]
    rows = [
        [
            row.dataset,
            row.tracker if row.segmentation == row.tracker else f"{row.tracker} on {row.segmentation}",
            *(number(row.value), _verdict(row), number(row.gap), row.work_on),
            cause_words(row.cause) if row.cause else "",
        ]
        for row in table.head(most).fillna({"work_on": "", "cause": ""}).itertuples()
    ]
    cut = f" (the first {most} of {len(table)})" if most < len(table) else ""
    return _table(f"The best in each dataset, and their TRA gaps{cut}", header, rows)


def _chosen(findings: Findings) -> str:
    rows = _end_to_end(findings.leaderboard)
    lines = [
        f"  {line}  # {key.tracker} in {key.dataset}, on {key.segmentation}"
        for key in rows.loc[rows["role"] != "stitcher", KEYS].itertuples(index=False)
        if (line := sentences.chosen_yaml(findings, *key))
    ]
    return "\n".join(["Chosen settings, to paste in place of what was swept", *lines]) if lines else ""


def _failures(findings: Findings, most: int) -> str:
    """One of each culprit comes first, so that a tracker that fails on every movie hides no other."""
    if not (failures := findings.failures):
        return ""
    culprits = {(failed.is_truth, failed.rows["tracker"].iat[-1]): None for failed in failures}
    first = {(failed.is_truth, failed.rows["tracker"].iat[-1]): failed for failed in failures[::-1]}
    shown = [first[culprit] for culprit in culprits]
    shown = (shown + [failed for failed in failures[:most] if not any(failed is other for other in shown)])[:most]
    lines = [f"  - {sentences.failure(f)}\n    log: {PurePath(findings.sweep.output, f.log)}" for f in shown]
    lines += [f"  and {len(failures) - len(shown)} more"] if len(failures) > len(shown) else []
    return "\n".join([f"{counted(len(failures), 'job')} failed; the next run tries again", *lines])


def _rank(rank: Any) -> str:
    return "" if pd.isna(rank) else str(rank)


def _items(said: Sequence[Sentence]) -> str:
    lines = (f"{s.text} {s.lead}" if s.kind == "plain" else f"{s.lead} {s.text}" for s in said)
    style: Any = {"initial_indent": "- ", "subsequent_indent": "  ", "break_long_words": False}
    return "\n".join(fill(line.strip(), WIDTH, break_on_hyphens=False, **style) for line in lines)


def _table(title: str, header: list[str], rows: list[list[str]]) -> str:
    """The widest columns give way until it fits."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    while sum(widths) + 2 * (len(widths) - 1) > WIDTH and max(widths) > _SHORTEST_CELL:
        widths[widths.index(max(widths))] -= 1

    def cell(text: str, width: int) -> str:
        short = text if len(text) <= width else f"{text[: width // 2 - 1]}..{text[len(text) - (width - 1) // 2 :]}"
        return short.replace("\n", " ").ljust(width)

    return "\n".join([title, *("  ".join(map(cell, line, widths)).rstrip() for line in (header, *rows))])
