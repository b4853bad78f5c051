"""What a run prints last: the leaderboard, and as much of the rest as fits one screen."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from textwrap import fill, shorten
from typing import Any

import pandas as pd

from .._util.naming import ALL, PERFECT, counted
from ..analysis.names import KEYS
from . import files, sentences
from .advice import cause_words
from .findings import Findings
from .words import Sentence, listed, measure_name, number, params_words

HEIGHT, WIDTH = 48, 120
_SHORTEST_CELL, _MOST_FAILURES, _MOST_NOTES = 10, 10, 4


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
    claims = [Sentence(s.lead.removesuffix(":") + ".") for s in said if s.lead and s.kind != "plain"]
    pooled, notes = sentences.pooled(findings), sentences.intervals(findings)
    notices = "\n".join(fill(line, WIDTH) for line in sentences.preamble(findings))
    board = findings.leaderboard
    board = board[(board["dataset"] != ALL) | (board["datasets"] > 1)]
    ends, brief = _end_to_end(board), notes + _shared(answers)
    gaps, chosen, failures = _gaps(findings), _chosen(findings), _failures(findings, _MOST_FAILURES)
    for rows, words in (
        (board, [*dict.fromkeys(said), *pooled, *notes]),
        (board, claims + pooled + brief),
        (ends, claims + pooled + brief),
        (ends, pooled + brief),
        (ends, brief),
    ):
        yield [_leaderboard(findings, rows), notices, gaps, _items(words), chosen, failures]
    yield from _overviews(findings, ends, notices, brief)


def _overviews(findings: Findings, board: pd.DataFrame, notices: str, said: list[Sentence]) -> Iterator[list[str]]:
    """The board over all datasets and each dataset's winner, then with fewer notes, then with fewer rows."""
    own = board[board["dataset"] != ALL]
    overall = board[board["dataset"] == ALL] if len(own) < len(board) else own
    winners = own.sort_values("value", ascending=False, kind="stable").drop_duplicates("dataset").sort_index()

    def draft(notes: int, rows: int) -> list[str]:
        shown = overall.sort_values("rank", kind="stable").head(rows).sort_index()
        left = {"more row": len(overall) - len(shown), "more note": len(said) - notes}
        cut = listed(counted(count, noun) for noun, count in left.items() if count)
        return [
            _leaderboard(findings, shown),
            notices,
            _winners(findings, winners, rows),
            _items([*said[:notes], *([Sentence(f"The report has {cut}.")] if cut else [])]),
            _failures(findings, 2),
        ]

    for notes in range(min(len(said), _MOST_NOTES), -1, -1):
        yield draft(notes, HEIGHT)
    for rows in range(HEIGHT, 2, -1):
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
    header = ["dataset", "input", "rank", "tracker", measure, "difference", "95% interval", "verdict"]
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
    if pd.isna(row.value):
        return f"({shorten(row.note, 25, placeholder='..')})"
    return str(row.verdict)


def _gaps(findings: Findings) -> str:
    header = ["dataset", "input", "tracker", "best setting", "perfect", "end to end", "gap", "work on", "largest cause"]
    rows = [
        [
            *(row.dataset, row.segmentation, row.tracker, params_words(row.params).replace("iou_", "")),
            *map(number, (row.tra_perfect, row.tra_end_to_end, row.gap)),
            *(row.work_on or ("(failed)" if row.failed else ""), row.cause),
        ]
        for row in _with_causes(findings).itertuples()
    ]
    return _table("TRA gaps, largest first", header, rows)


def _winners(findings: Findings, winners: pd.DataFrame, most: int) -> str:
    table = winners.merge(_with_causes(findings)[[*KEYS, "gap", "work_on", "cause"]], on=KEYS)
    header = ["dataset", "best tracker", measure_name(findings.rank_by), "verdict", "gap", "work on", "largest cause"]
    rows = [
        [
            row.dataset,
            row.tracker if row.segmentation == row.tracker else f"{row.tracker} on {row.segmentation}",
            *(number(row.value), _verdict(row), number(row.gap), row.work_on, row.cause),
        ]
        for row in table.head(most).itertuples()
    ]
    cut = f" (the first {most} of {len(table)})" if most < len(table) else ""
    return _table(f"The best in each dataset, and their TRA gaps{cut}", header, rows)


def _with_causes(findings: Findings) -> pd.DataFrame:
    """The summary with each tracker's largest cause of errors. A right bridge is nothing to work on."""
    causes = findings.causes[findings.causes["cause"] != "bridge"].drop_duplicates(KEYS)
    largest = {(row.dataset, row.segmentation, row.tracker): cause_words(row.cause) for row in causes.itertuples()}
    summary = findings.summary
    return summary.assign(cause=[largest.get(key, "") for key in summary[KEYS].itertuples(index=False, name=None)])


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
    """Empty columns go, and the widest give way until it fits. A verdict is never cut, lest it lose its scope."""
    columns = {name: [name, *cells] for name, *cells in zip(header, *rows, strict=True) if any(cells)}
    if not columns:
        return ""

    def excess() -> int:
        return sum(widths.values()) + 2 * (len(widths) - 1) - WIDTH

    widths = {name: max(map(len, cells)) for name, cells in columns.items()}
    if excess() > 0 and "verdict" in columns:
        columns["verdict"] = [re.sub("^(stitcher|baseline) is ", "", text) for text in columns["verdict"]]
        widths["verdict"] = max(map(len, columns["verdict"]))
    names = [name for name in widths if name not in ("verdict", "95% interval")]
    while excess() > 0 and widths[widest := max(names, key=widths.__getitem__)] > _SHORTEST_CELL:
        widths[widest] -= 1

    def cell(text: str, width: int) -> str:
        short = text if len(text) <= width else f"{text[: width // 2 - 1]}..{text[len(text) - (width - 1) // 2 :]}"
        return short.replace("\n", " ").ljust(width)

    lines = zip(*columns.values(), strict=True)
    return "\n".join([title, *("  ".join(map(cell, line, widths.values(), strict=False)).rstrip() for line in lines)])
