"""Exact, fast scores for cell tracking, and the overlap stitcher that a tracker has to beat."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# Names load on first use, so that `tragap --help` and the workflow's planning need no NumPy.
_MODULES = {
    "analysis.compare": ["compare"],
    "_util.notes": ["InputWarning"],
    "_util.problems": ["InputError"],
    "io.layouts": ["read"],
    "linking": ["Tracks", "detections", "read_tracks"],
    "measures.aogm": ["AOGM_WEIGHTS"],
    "measures.by_length": ["CORRECT", "EMPTY", "INCORRECT", "compute_complete_tracks_by_length"],
    "measures.matched": ["Matched"],
    "scorer": ["Scorer"],
    "scoring": [
        "aogm_costs",
        "det_score",
        "identity_switches",
        "match",
        "match_vertices",
        "score_stitcher",
        "score_tracking",
        "scores_table",
        "sweep_thresholds",
        "tra_score",
        "tracking_graph",
    ],
    "stitching": ["iou_matrix", "link_frames", "overlap_counts", "stitch_by_iou"],
}
__all__ = [name for names in _MODULES.values() for name in names]

if TYPE_CHECKING:
    from ._util.notes import InputWarning as InputWarning
    from ._util.problems import InputError as InputError
    from .analysis.compare import compare as compare
    from .io.layouts import read as read
    from .linking import Tracks as Tracks
    from .linking import detections as detections
    from .linking import read_tracks as read_tracks
    from .measures.aogm import AOGM_WEIGHTS as AOGM_WEIGHTS
    from .measures.by_length import *  # noqa: F403
    from .measures.matched import Matched as Matched
    from .scorer import Scorer as Scorer
    from .scoring import *  # noqa: F403
    from .stitching import *  # noqa: F403


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
