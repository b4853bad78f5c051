"""The names of the files that every report writes. The Snakefile reads them, so nothing heavy is imported here."""

TABLES = (
    *("scores.csv", "gaps.csv", "summary.csv", "comparisons.csv", "leaderboard.csv"),
    *("causes.csv", "by_length.csv", "errors.csv"),
)
"""The tables whose bytes depend on the inputs alone."""
TIMINGS = "timings.csv"
PAGE = "report.html"
PAPER_MARKDOWN, PAPER_LATEX = "leaderboard.md", "leaderboard.tex"
FINALS = (*TABLES, TIMINGS, PAPER_MARKDOWN, PAPER_LATEX, PAGE)
PLOTS = "plots"
