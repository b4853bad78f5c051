"""A dataset's plots, as SVG."""

import warnings

import matplotlib as mpl

from ..details import Details
from ..findings import Findings
from .canvas import STYLE
from .errors import by_length, losses, over_time
from .plot import Plot, Subject
from .scores import differences, intervals, parameters, thresholds

__all__ = ["Plot", "plots_of"]


def plots_of(findings: Findings, details: Details) -> list[Plot]:
    subject = Subject(findings, details)
    kinds = (thresholds, losses, differences, by_length, over_time, intervals, parameters) if subject.entries else ()
    with mpl.rc_context(mpl.rcParamsDefault | STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # text stays text, for the reader's fonts to draw
        return [plot for kind in kinds for plot in kind(subject)]
