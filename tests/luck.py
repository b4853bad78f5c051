"""Simulated scores of a baseline, and of a fork whose settings are all equally good, and differ only by luck."""

import numpy as np
import pandas as pd

import tragap

SPREAD = 0.02  # of one setting's difference from the baseline, from movie to movie: far above the margin


def lucky_scores(rounds, movies, settings, shared, gain=0.0):
    """A segmentation for each round. `shared` of the luck's variance is common to the fork's settings.

    `gain` is the fork's true lead, in standard errors of the mean difference at one fixed setting.
    """
    rng = np.random.default_rng([0, movies, settings, round(100 * shared)])
    common, own = rng.normal(size=(rounds, movies, 1)), rng.normal(size=(rounds, movies, settings))
    leads = SPREAD * (np.sqrt(shared) * common + np.sqrt(1 - shared) * own + gain / np.sqrt(movies))
    tra = rng.uniform(0.6, 0.8, (rounds, movies, 1)) + np.concatenate([0 * common, leads], axis=2)
    round_, movie, setting = np.indices(tra.shape).reshape(3, -1)
    tracker = pd.Categorical.from_codes((setting > 0).astype(int), ["iou-stitcher", "fork"])
    names = {"dataset": "cells", "movie": movie, "segmentation": round_, "tracker": tracker, "params": setting}
    return pd.DataFrame(names | {"tra": tra.ravel()})


def verdict_rates(*recipe, datasets=1, **more):
    """The shares of rounds that end in a plain `better` and a plain `worse`, over all datasets."""
    scores = lucky_scores(*recipe, **more)
    rows = tragap.compare(scores.assign(dataset=scores.movie % datasets))
    verdicts = rows.verdict[(rows.dataset == "all") == (datasets > 1)]
    return (verdicts == "better").mean(), (verdicts == "worse").mean()
