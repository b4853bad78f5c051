"""The best assignment within one group of candidates that is too large for a dense matrix."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra, maximum_flow, min_weight_full_bipartite_matching

from .arrays import Array

_SPARSE = 4000  # pairs of rows for each candidate, from which phases are several times as fast
_MOST_PHASES = 64


def best_columns(row: Array, column: Array, weight: Array, rows: int, columns: int) -> Array:
    """Each row's column. A row that stays alone gets one past the last."""
    # The solvers must match every row, so each gets a worthless column of its own. Costs are whole numbers
    # because a solver can loop forever on differences that rounding swallows.
    gain = np.rint(weight / weight.max() * 2.0**44)
    own = np.arange(rows)
    cost = 2.0**44 + 1 - np.append(gain, np.zeros(rows))
    row, column, shape = np.append(row, own), np.append(column, columns + own), (rows, columns + rows)
    if rows * rows > _SPARSE * len(cost) and (partner := _in_phases(row, column, cost, shape)) is not None:
        return partner
    return np.asarray(min_weight_full_bipartite_matching(_graph(row, column, cost, shape))[1])


def _graph(source: Array, target: Array, weight: Array, shape: tuple[int, int]) -> csr_array:
    return csr_array((weight, (source.astype(np.int32), target.astype(np.int32))), shape)


def _in_phases(row: Array, column: Array, cost: Array, shape: tuple[int, int]) -> Array | None:
    """The Hungarian method, with many shortest paths at a time. SciPy's solver visits every column for every row."""
    rows, columns = shape
    least, partner = np.full(rows, np.inf), np.full(rows, -1)
    np.minimum.at(least, row, cost)
    slack = cost - least[row]
    for _ in range(_MOST_PHASES):
        tight = (slack == 0).nonzero()[0]
        _extend(partner, row[tight], column[tight], columns)
        if len(matched := (partner >= 0).nonzero()[0]) == rows:
            return partner
        # Prices move by the distance to a free column, which gives every row a tight path to one.
        node = rows + np.arange(columns)
        node[partner[matched]] = matched  # a taken column stands for its row
        steps = _graph(node[column], row, slack, (rows + columns, rows + columns))
        distance = dijkstra(steps, indices=node[node >= rows], min_only=True)
        slack += distance[node[column]] - distance[row]
    return None


def _extend(partner: Array, row: Array, column: Array, columns: int) -> None:
    """Match as many more rows as these pairs allow. Each taken column stays taken, since it may have a price.

    It is a flow, as `maximum_bipartite_matching` can take exponential time on a grid with holes.
    """
    rows, is_open = len(partner), partner[row] != column
    source, sink = rows + columns, rows + columns + 1
    matched, alone = (partner >= 0).nonzero()[0], (partner < 0).nonzero()[0]
    free = np.setdiff1d(np.arange(columns), partner[matched], assume_unique=True)
    starts = np.concatenate([np.full(len(alone), source), row[is_open], rows + partner[matched], rows + free])
    ends = np.concatenate([alone, rows + column[is_open], matched, np.full(len(free), sink)])
    network = _graph(starts, ends, np.ones(len(starts), np.int32), (sink + 1, sink + 1))
    flow = maximum_flow(network, source, sink).flow.tocoo()
    used = (flow.data > 0) & (flow.row < rows)
    partner[flow.row[used]] = flow.col[used] - rows
