"""motile: an integer program picks, among the nearby pairs, the links and divisions of least total cost."""

from collections.abc import Iterator
from itertools import pairwise

import ilpy
import motile
import numpy as np
import pandas as pd
from linker_tools import Array, VoxelSize, length, positions, rows_by_frame
from motile.constraints import Constraint, MaxParents
from motile.costs import EdgeSelectedCost, NodeSplitCost
from motile.variables import EdgeSelected, NodeSplit
from scipy.spatial import KDTree


def link(
    detections: pd.DataFrame,
    *,
    spacing: float,
    voxel_size: VoxelSize = 1,
    max_distance: float | None = None,
    max_reach: float | None = None,
    split_cost: float = 0.3,
    neighbours: int = 3,
) -> list[tuple[int, int]]:
    """A link costs (length / limit)² − 1, and a division `split_cost` more."""
    rows, position = rows_by_frame(detections), positions(detections, voxel_size)
    limit = length(max_distance, max_reach, spacing, spacing)
    # No cost spans more than two frames, so the pairs of frames, solved apart, give the whole movie's optimum.
    graphs = (_candidates(position, earlier, later, limit, int(neighbours)) for earlier, later in pairwise(rows))
    return [edge for graph in graphs if graph.edges for edge in _solve(graph, split_cost)]


def _candidates(position: Array, earlier: Array, later: Array, limit: float, neighbours: int) -> motile.TrackGraph:
    """An edge to each detection from each of its nearest neighbours in the frame before."""
    graph = motile.TrackGraph()
    distance, nearest = KDTree(position[earlier]).query(position[later], range(1, neighbours + 1))
    for child, rank in np.argwhere(distance < limit):
        source, target = int(earlier[nearest[child, rank]]), int(later[child])
        graph.add_node(source, {"t": 0})
        graph.add_node(target, {"t": 1})
        graph.add_edge((source, target), {"cost": (distance[child, rank] / limit) ** 2})
    return graph


class _SecondChildNeedsSplit(Constraint):
    """Allows what `MaxChildren(2)` allows, but bounds the solver so tightly that a crowd takes seconds, not minutes."""

    def instantiate(self, solver: motile.Solver) -> Iterator[ilpy.Expression]:
        selected, split = solver.get_variables(EdgeSelected), solver.get_variables(NodeSplit)
        for node, edges in solver.graph.next_edges.items():
            if len(edges) > 1:
                yield sum(selected[edge] for edge in edges) - split[node] <= 1


def _solve(graph: motile.TrackGraph, split_cost: float) -> list[tuple[int, int]]:
    solver = motile.Solver(graph)
    solver.add_constraint(MaxParents(1))
    solver.add_constraint(_SecondChildNeedsSplit())
    solver.add_cost(EdgeSelectedCost(weight=1, attribute="cost", constant=-1))
    solver.add_cost(NodeSplitCost(constant=split_cost))
    solution = solver.solve(backend=ilpy.Preference.Scip)
    if solution.status != ilpy.SolverStatus.OPTIMAL:
        raise RuntimeError(f"motile's solver stopped short of the optimum ({solution.native_status})")
    return list(solver.get_selected_subgraph().edges)
