"""What a reader must know about a dataset's truth before trusting its numbers."""

from .._util.naming import PERFECT, counted
from .findings import Findings
from .words import Sentence, listed

_NOTE_LENGTH = 300


def cautions(findings: Findings, dataset: str) -> list[Sentence]:
    movies, scores = findings.sweep.movies, findings.scores
    movies = movies[movies["dataset"] == dataset]
    texts = []
    if markers := scores.markers.get(dataset):
        texts.append(f"The gap is withheld: {markers}.")
    if left_out := scores.left_out.get(dataset):
        texts.append(f"Left out for every tracker, since the truth is unusable: {listed(left_out)}.")
    rows = scores.table[scores.ok & (scores.table["dataset"] == dataset)]
    if markers:  # which is what the notes of these rows say
        rows = rows[rows["segmentation"] != PERFECT]
    if noted := next(filter(None, rows["note"].dropna()), ""):
        texts.append(
            f"Tracks and masks disagree, and the masks were followed (see scores.csv): {noted[:_NOTE_LENGTH]}."
        )
    asides = []
    if shaped := int(movies["shaped_markers"].sum()):
        asides.append(
            f"In the perfect segmentation, {counted(shaped, 'marker')} with no outline took the shape of the same "
            "cell in the nearest frame, or else of a cell of the usual size."
        )
    if movies["assumed_whole"].any() and not markers:
        asides.append(
            "The truth's masks were taken for whole cells, with no outlines or segmentation to check them against. "
            "If they are markers, set `markers: true`."
        )
    return [Sentence(text, "caution") for text in texts] + [Sentence(text, "aside") for text in asides]


def borders(findings: Findings) -> list[str]:
    """The borders that the config did not give, since they change the scores."""
    movies = findings.sweep.movies
    taken = movies[movies["border_from"].fillna("").astype(bool) & movies["border"].astype(bool)]
    taken = taken.drop_duplicates(["border", "border_from"])
    if taken.empty:
        return []
    widths = listed(f"{row.border:g} px for {row.border_from}" for row in taken.itertuples())
    return [f"As in the challenge, a border is left out, going by the folder's name: {widths}. `border` overrides it."]
