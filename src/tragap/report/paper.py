"""The leaderboard for a paper, in Markdown and LaTeX. Run times vary from run to run, so they are left out."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from math import isnan
from typing import NamedTuple

import pandas as pd

from .boards import STAR, Board, Row, interval, starred, verdict
from .findings import Findings
from .sentences import preamble
from .words import listed, measure_name, number

# LaTeX empties \@nodocument at \begin{document}, so this opens a document only if there is none yet.
_TEX_OPENING = r"""% tragap
% Compiles alone, and can be \input into a paper. It needs no package.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\tragapend{}\else
\documentclass{article}\textwidth=19cm\oddsidemargin=-1.5cm\def\tragapend{\end{document}}\begin{document}\fi
"""
_TEX_SIGNS = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "×": r"$\times$",
    "µ": r"$\mu$",
    "λ": r"$\lambda$",
    "ο": "o",  # noqa: RUF001
    "°": r"$^\circ$",
}


class _Table(NamedTuple):
    caption: str
    alignment: str  # l or r for each column
    rows: list[list[str]]  # the headings first


def markdown(findings: Findings, boards: list[Board]) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", " ".join(text.split()))

    parts = []
    for caption, alignment, rows in _tables(findings, boards, escaped, "**{}**".format):
        rule = ["---:" if side == "r" else "---" for side in alignment]
        parts += [caption, "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:]))]
    return "\n\n".join(["<!-- tragap -->", *(parts or ["No tracker has a score."])]) + "\n"


def latex(findings: Findings, boards: list[Board]) -> str:
    def escaped(text: str) -> str:
        return "".join(map(_tex_character, " ".join(text.split()))).replace("--", "-{}-")

    parts = []
    for caption, alignment, rows in _tables(findings, boards, escaped, r"\textbf{{{}}}".format):
        heading, *lines = (" & ".join(row) + r" \\" for row in rows)
        opening = [r"\begin{table}[htbp]", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}"]
        opening += [rf"\caption{{{caption}}}", r"\smallskip", rf"\begin{{tabular}}{{{alignment}}}"]
        parts += [*opening, r"\hline", heading, r"\hline", *lines, r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join([_TEX_OPENING, *(parts or ["No tracker has a score."]), "\\tragapend\n"])


def _tex_character(character: str) -> str:
    """What pdfLaTeX has no glyph for is written as its code point."""
    if character in _TEX_SIGNS:
        return _TEX_SIGNS[character]
    if " " <= character <= "~" or ("À" <= character <= "ÿ" and character not in "ÐðÞþ"):
        return character
    if greek := re.fullmatch(r"GREEK SMALL LETTER (\w+)", unicodedata.name(character, "")):
        return f"$\\{greek[1].lower()}$" if character <= "ω" else "?"
    return f"(U+{ord(character):04X})"


def _tables(
    findings: Findings, boards: list[Board], escaped: Callable[[str], str], bold: Callable[[str], str]
) -> Iterator[_Table]:
    ranking = measure_name(findings.rank_by)
    for board in boards:
        rows, scores = board.rows, ["value", *board.measures]
        table = [
            ["Rank", "Tracker", ranking, *map(measure_name, board.measures), "Difference (95% interval)", "Verdict"]
        ]
        table = [list(map(escaped, table[0]))]
        best = {name: number(max(found)) for name in scores if len(found := set(board.values(name))) > 1}
        for row in rows:
            values = (bold(text) if (text := number(row[name])) == best.get(name) else escaped(text) for name in scores)
            name = [escaped(text) for text in ("" if pd.isna(row["rank"]) else str(row["rank"]), row["tracker"])]
            table.append([*name, *values, *map(escaped, (_difference(row), starred(verdict(row))))])
        yield _Table(escaped(_caption(findings, board)), "rl" + "r" * (len(scores) + 1) + "l", table)


def _caption(findings: Findings, board: Board) -> str:
    baselines = listed(board.baselines)
    tuning = (
        "Settings were tuned on the movie itself."
        if board.movies == 1
        else "Means over movies, each scored at the setting that is best on the others."
    )
    against = f"The difference is in {measure_name(findings.rank_by)}, against {baselines}." if baselines else ""
    star = [STAR] if any(starred(row["verdict"]) != row["verdict"] for row in board.rows) else []
    return " ".join([f"{board.title}.", tuning, against, *star, *board.notes, *preamble(findings)])


def _difference(row: Row) -> str:
    if isnan(row["difference"]):
        return ""
    return number(row["difference"], True) + (f" ({ends})" if (ends := interval(row)) else "")
