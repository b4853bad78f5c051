"""btrack: a Kalman filter makes tracklets, then an integer program joins them and adds divisions."""

from itertools import pairwise
from math import ceil

import btrack
import numpy as np
import pandas as pd
from btrack.config import TrackerConfig
from btrack.constants import Fates
from btrack.models import HypothesisModel, MotionModel
from btrack.optimise.optimiser import TrackOptimiser
from linker_tools import Array, VoxelSize, length, positions

# btrack's probabilities depend on the unit of length, so positions are rescaled until the noise is this long.
_NOISE = 10


def link(
    detections: pd.DataFrame,
    *,
    spacing: float,
    voxel_size: VoxelSize = 1,
    max_distance: float | None = None,
    max_reach: float | None = None,
    noise: float = 0.2,
    prob_not_assign: float = 0.005,
) -> list[tuple[int, int]]:
    """`noise` is the filter's standard deviation, as a share of the limit."""
    frame, limit = detections["t"].to_numpy(np.int64), length(max_distance, max_reach, spacing, spacing)
    if len(set(frame)) < 2 or not limit:
        return []
    position = positions(detections, voxel_size)[:, ::-1]
    xyz = np.zeros((len(frame), 3))
    xyz[:, : position.shape[1]] = (position - position.min(axis=0)) * _NOISE / (noise * limit)
    with btrack.BayesianTracker(verbose=False) as tracker:
        tracker.configure(_config(xyz, _NOISE / noise, prob_not_assign))
        tracker.append(np.column_stack([frame - frame.min(), xyz]))
        tracker.track(step_size=int(np.ptp(frame)))
        tracker.step()  # it stops a frame early when a batch of steps ends just before the last
        # Rows by tracklet number. A negative reference stands in for a missed detection.
        rows = {number: [row for row in refs if row >= 0] for number, refs in enumerate(tracker.refs, 1)}
        joins = _joins(tracker) if rows else []
    within = [edge for tracklet in rows.values() for edge in pairwise(tracklet)]
    return within + [(rows[earlier][-1], rows[later][0]) for earlier, later in joins]


def _joins(tracker: btrack.BayesianTracker) -> list[tuple[int, int]]:
    """The pairs of tracklets that `tracker.optimise` would join. Its own merge can read past the end of a table."""
    optimiser = TrackOptimiser()
    optimiser.hypotheses = tracker.hypotheses()
    chosen = [optimiser.hypotheses[index] for index in optimiser.optimise()]
    if not chosen:
        raise RuntimeError("btrack's solver found no optimum within its minute; try more noise or a shorter limit")
    links = [(one.ID, one.link_ID) for one in chosen if one.hypothesis_type == Fates.LINK]
    mothers = [one for one in chosen if one.hypothesis_type == Fates.DIVIDE]
    return links + [(one.ID, child) for one in mothers for child in (one.child_one_ID, one.child_two_ID)]


def _config(xyz: Array, limit: float, prob_not_assign: float) -> TrackerConfig:
    constant_velocity = MotionModel(
        measurements=3,
        states=6,
        A=np.eye(6) + np.eye(6, k=3),
        H=np.eye(3, 6),
        P=_NOISE**2 * np.eye(6),
        Q=_NOISE**2 * np.kron([[1 / 4, 1 / 2], [1 / 2, 1]], np.eye(3)),
        R=_NOISE**2 * np.eye(3),
        accuracy=0.75 * _NOISE,
        prob_not_assign=prob_not_assign,
    )
    hypotheses = HypothesisModel(
        hypotheses=["P_FP", "P_init", "P_term", "P_link", "P_branch"],
        dist_thresh=ceil(limit),
        time_thresh=1,
        lambda_link=limit,
        lambda_branch=50,
        relax=True,  # a track may start or end anywhere, at a cost of theta_dist / lambda_dist
        theta_dist=_NOISE,
        lambda_dist=_NOISE / 6,
        theta_time=1,
        lambda_time=5,
        segmentation_miss_rate=0.1,
        eta=1e-10,
        apop_thresh=5,
        apoptosis_rate=0.001,
    )
    return TrackerConfig(
        motion_model=constant_velocity,
        hypothesis_model=hypotheses,
        max_search_radius=limit,
        volume=tuple((-limit, top + limit) for top in xyz.max(axis=0)),  # a track that leaves it is lost
    )
