"""The public call that turns a table of scores into verdicts."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from .._util.naming import ALL, STITCHERS
from .._util.problems import InputError, check_choice, check_number
from ..measures.catalog import SCORES

if TYPE_CHECKING:
    import pandas as pd


def compare(
    scores: "pd.DataFrame | str | PathLike[str]",
    *,
    baseline: str | None = None,
    rank_by: str = "tra",
    margin: float = 0.001,
) -> "pd.DataFrame":
    """Compare every tracker with a baseline, on each dataset and segmentation and on all datasets together.

    Each movie is scored at the setting that is best on the dataset's other movies. The 95% interval of the mean
    difference is the paired t interval over movies, widened to an out-of-bag bootstrap's if settings were chosen.

    Parameters
    ----------
    scores
        A sweep's `scores.csv`, or a DataFrame with `dataset, movie, segmentation, tracker, params` and the measure.
        `status`, `division_f1`, `tra_bridged` and `tra_ceiling` are used where they are there.
    baseline
        The tracker that the others are compared with. The default is the stitcher.
    rank_by
        The score that picks settings and decides verdicts. Counts are refused, since an empty result would win them.
    margin
        A difference below this does not matter.

    Returns
    -------
    The table that a sweep writes as `comparisons.csv`.

    Examples
    --------
    >>> import pandas as pd
    >>> scores = pd.DataFrame({"movie": [1, 2, 3] * 2, "tracker": ["old"] * 3 + ["new"] * 3})
    >>> scores = scores.assign(dataset="a", segmentation="s", params="{}", tra=[0.8, 0.7, 0.6, 0.9, 0.81, 0.69])
    >>> compare(scores, baseline="old").loc[0, ["tracker", "verdict"]].tolist()
    ['new', 'better']
    """
    # These load pandas, which `from tragap import *` should not.
    import pandas as pd

    from .comparison import BESIDE, comparisons
    from .reading import tidy
    from .scores import Scores

    try:
        check_choice("score", rank_by, SCORES)
    except InputError as error:
        raise InputError(f"rank_by: {error}. No count or cost will do, since an empty result would win") from None
    margin = check_number("margin", margin)
    if not isinstance(scores, pd.DataFrame | str | PathLike):
        raise InputError(f"scores must be a DataFrame or the path of a scores.csv, not {type(scores).__name__}")
    source = scores if isinstance(scores, pd.DataFrame) else Path(scores).expanduser()
    arranged = Scores(tidy(source, rank_by, [*BESIDE, "tra_ceiling"]))
    trackers = dict.fromkeys(key.tracker for key in arranged.grids)
    if baseline is not None:
        check_choice("baseline", baseline := str(baseline), trackers)
    elif not any(grid.is_stitcher for grid in arranged.grids.values()):
        raise InputError(f"the scores hold no {' or '.join(STITCHERS)}; name a baseline: {', '.join(trackers)}")
    if ALL in arranged.pooled_datasets:
        raise InputError(f"a dataset is named {ALL}, which stands for all datasets together; rename it")
    return comparisons(arranged, baseline, rank_by, margin).table
