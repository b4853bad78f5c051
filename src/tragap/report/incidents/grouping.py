"""Groups errors into incidents: all the errors of one cause that one mishap brought."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._util.arrays import Array, components, group_starts, join, largest, smallest
from ...measures.causes import CAUSES

OBJECT_KINDS = ("fn", "fp", "ns")


class Incidents(NamedTuple):
    # A row for each incident, costliest first. It has the columns of its most telling error, but with the whole
    # `cost`, the number of `errors`, and its `first` and `last` frame.
    table: pd.DataFrame
    # The counted errors, by `incident` (a row of the table), each incident's most telling one first.
    errors: pd.DataFrame


def group_errors(errors: pd.DataFrame, by: Sequence[str] = ()) -> Incidents:
    """`errors` has the columns of `Matched.errors`. The columns in `by` tell apart the results that it covers."""
    errors = errors[errors["cause"].notna()]
    result = errors.groupby(list(by), sort=False).ngroup().to_numpy() if by else np.zeros(len(errors), int)
    group = _groups(errors, result)
    frame, of_object = errors["frame"].to_numpy(np.int64), errors["kind"].isin(OBJECT_KINDS).to_numpy()
    cost = np.bincount(group, errors["cost"].to_numpy(float))
    incident = np.argsort(np.argsort(-cost, kind="stable"))[group]
    order = np.lexsort((frame, errors["kind"].to_numpy() != "ed", ~of_object, incident))
    errors = errors.iloc[order].assign(incident=incident[order]).reset_index(drop=True)
    # A cell's links reach into the frames on either side, in which it is not missed or merged.
    dating = of_object | (np.bincount(incident, of_object) == 0)[incident]
    start = errors["previous_frame"].fillna(errors["frame"]).to_numpy(np.int64)[np.argsort(order)]
    table = errors[group_starts(incident[order])].assign(
        cost=-np.sort(-cost),
        errors=np.bincount(incident),
        first=smallest(incident[dating], start[dating], len(cost)),
        last=largest(incident[dating], frame[dating], len(cost)),
    )
    return Incidents(table.drop(columns="incident").reset_index(drop=True), errors)


def _groups(errors: pd.DataFrame, result: Array) -> Array:
    """A number for each error, the same for those that are tied to one object, directly or through each other."""
    ties = [(rows.nonzero()[0], objects[rows]) for rows, objects in _ties(errors, result)]
    tied = join([rows for rows, _ in ties])
    cause = pd.Categorical(errors["cause"], list(CAUSES)).codes[tied]
    knot, knots = pd.factorize(join([objects for _, objects in ties]) * len(CAUSES) + cause)
    lowest = components(tied, len(errors) + knot, len(errors) + len(knots))
    return np.asarray(pd.factorize(lowest[: len(errors)])[0])


def _ties(errors: pd.DataFrame, result: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs of a mask over the errors, and the object that each is tied to. A bridge stands alone."""
    cause, kind = errors["cause"].to_numpy(), errors["kind"].to_numpy()
    cell, cell_before = _objects(errors, result, "gt_label")
    found, found_before = _objects(errors, result, "pred_label")
    for true, detecting in ((cell, found), (cell_before, found_before)):
        yield (cause == "missed") & (true >= 0) & (detecting < 0), true
        yield (cause == "merged") & np.isin(detecting, found[kind == "ns"]), detecting
        yield cause == "broken link", true
    yield cause == "extra", found
    yield cause == "extra", found - 1
    yield cause == "missed division", cell_before
    yield cause == "false division", found_before
    # Links are rivals if they share a source or a target. Tied by either end alike, the swaps of a crowded movie
    # would all run together; that is left to a missing link with no rival, which only lies next to a wrong one.
    wrong = (cause == "swap") & (kind == "ed")
    has_rival = wrong | np.isin(found, found[wrong]) | np.isin(found_before, found_before[wrong])
    yield cause == "swap", 2 * found + ~has_rival
    yield cause == "swap", 2 * found_before + has_rival


def _objects(errors: pd.DataFrame, result: Array, label: str) -> Array:
    """Numbers for one side's object at each error's later and earlier end, or -1. A track's run on in time."""
    track, tracks = pd.factorize(pd.concat([errors[label], errors[f"previous_{label}"]]))
    frame = pd.concat([errors["frame"], errors["previous_frame"]]).fillna(0).to_numpy(np.int64)
    number = (np.tile(result, 2) * len(tracks) + track) * (frame.max(initial=0) + 2) + frame + 1
    return np.where(track < 0, -1, number).reshape(2, -1)
