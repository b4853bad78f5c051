"""The one-to-one choice of pairs with the greatest total weight, on sparse candidates."""

import numpy as np

from .arrays import Array, components, group_starts, largest, number

_ROUNDS = 8
_DENSE_CELLS = 250_000


def best_pairs(left: Array, right: Array, weight: Array) -> Array:
    """A mask over distinct candidate pairs with positive weights.

    Ties break by the order of the ids within one connected group of candidates, and by nothing outside it.
    """
    chosen = np.zeros(len(left), bool)
    undecided = np.arange(len(left))
    for _ in range(_ROUNDS):
        a, b, w = number(left[undecided])[1], number(right[undecided])[1], weight[undecided]
        # A pair that outweighs its two best rivals together is in every best assignment.
        sure = w > _best_rival(a, w) + _best_rival(b, w)
        if not sure.any():
            break
        chosen[undecided[sure]] = True
        undecided = undecided[~(_taken(a, sure) | _taken(b, sure))]
    if len(undecided):
        chosen[undecided] = _solve(left[undecided], right[undecided], weight[undecided])
    return chosen


def _best_rival(node: Array, weight: Array) -> Array:
    """For each pair, the greatest weight among the other pairs of its node."""
    best = largest(node, weight, len(node))[node]
    leads = weight == best
    alone = leads & (np.bincount(node[leads], minlength=len(node))[node] == 1)
    return np.where(alone, largest(node[~leads], weight[~leads], len(node))[node], best)


def _taken(node: Array, sure: Array) -> Array:
    taken = np.zeros(len(node), bool)
    taken[node[sure]] = True
    return taken[node]


def _solve(left: Array, right: Array, weight: Array) -> Array:
    from scipy.optimize import linear_sum_assignment  # which takes longer to load than a movie to score

    left, right = number(left)[1], number(right)[1]
    offset = left.max() + 1
    distinct, group = number(components(left, right + offset, offset + right.max() + 1))
    count = len(distinct)
    (row, rows), (column, columns) = _places(group[:offset], count), _places(group[offset:], count)
    order = np.argsort(group[left], kind="stable")
    row, column, weight = row[left[order]], column[right[order]], weight[order]
    bounds = [*group_starts(group[left[order]]).nonzero()[0].tolist(), len(order)]
    partner = np.full(offset, -1)
    first_row = np.cumsum(rows) - rows
    for start, stop, base, *shape in zip(bounds, bounds[1:], first_row, rows, columns, strict=False):
        r, c, w = row[start:stop], column[start:stop], weight[start:stop]
        if shape[0] * shape[1] > _DENSE_CELLS:
            from .tangles import best_columns

            r, c = np.arange(shape[0]), best_columns(r, c, w, *map(int, shape))
        else:
            dense = np.zeros(shape)
            dense[r, c] = w
            r, c = linear_sum_assignment(dense, maximize=True)
        partner[base + r] = c
    chosen = np.empty(len(order), bool)
    chosen[order] = partner[first_row[group[left[order]]] + row] == column
    return chosen


def _places(group: Array, count: int) -> tuple[Array, Array]:
    """Each node's place within its group, and the groups' sizes."""
    sizes = np.bincount(group, minlength=count)
    place = np.empty(len(group), np.int64)
    place[np.argsort(group, kind="stable")] = np.arange(len(group))
    return place - (np.cumsum(sizes) - sizes)[group], sizes
