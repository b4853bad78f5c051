"""The definitions, written as plainly as possible with sets and loops. It shares no code with tragap."""

from collections import Counter
from itertools import pairwise

import numpy as np

WEIGHTS = {"ns": 5, "fn": 10, "fp": 1, "ed": 1, "ea": 1.5, "ec": 1}


def graph(masks, lineage, convention="ctc"):
    vertices = {(t, int(label)) for t, frame in enumerate(masks) for label in np.unique(frame) if label}
    edges = {((t, label), (t + 1, label)): "track" for t, label in vertices if (t + 1, label) in vertices}
    for child, parent in lineage.items():
        first = min((v for v in vertices if v[1] == child), default=None)
        last = max((v for v in vertices if v[1] == parent), default=None)
        if first and last and (first[0] == last[0] + 1 if convention == "spacr" else first[0] > last[0]):
            edges[last, first] = "division"
    return vertices, edges


def detectors(gt, pred):
    found = {}
    for t, label in graph(gt, {})[0]:
        under = pred[t][gt[t] == label]
        other, covered = Counter(under).most_common(1)[0]
        if other and 2 * covered > len(under):
            found[t, label] = (t, int(other))
    return found


def carried_edges(detector, result_edges):
    hits = Counter(detector.values())
    truth_of = {result: truth for truth, result in detector.items() if hits[result] == 1}
    return {
        (truth_of[a], truth_of[b]): kind for (a, b), kind in result_edges.items() if a in truth_of and b in truth_of
    }


def row(gt, pred, gt_lineage, pred_lineage, convention="ctc", border=0, sparse=False):
    truth, truth_edges = graph(gt, gt_lineage, convention)
    result, all_edges = graph(pred, pred_lineage, convention)
    detector = detectors(gt, pred)
    hits = Counter(detector.values())
    height, width = pred.shape[-2:]
    field = pred[..., border : max(0, height - border), border : max(0, width - border)]
    result = {v for v in result if v in hits or (not sparse and v[1] in field[v[0]])}
    result_edges = {edge: kind for edge, kind in all_edges.items() if set(edge) <= result}
    carried = carried_edges(detector, result_edges)
    unmatched = len(result_edges) - len(carried)
    counts = {
        "ns": sum(k - 1 for k in hits.values()),
        "fn": len(truth - detector.keys()),
        "fp": len(result - hits.keys()),
        "ed": len(carried.keys() - truth_edges.keys()) + (unmatched if convention == "spacr" else 0),
        "ea": len(truth_edges.keys() - carried.keys()),
        "ec": sum(truth_edges.get(edge, kind) != kind for edge, kind in carried.items()),
    }
    in_masks = sum(WEIGHTS[kind] * counts[kind] for kind in ("ns", "fn", "fp"))
    lost = sum(any(hits[detector.get(end)] != 1 for end in edge) for edge in truth_edges)
    nothing = 10 * len(truth) + 1.5 * len(truth_edges)

    def score(cost, worst):
        return 1 - min(cost, worst) / worst if worst else 1.0 if convention == "spacr" else np.nan

    parents = {b[1]: a[1] for (a, b), kind in all_edges.items() if kind == "division"}

    def identity(label):
        only = convention == "ctc" and label in parents and list(parents.values()).count(parents[label]) == 1
        return identity(parents[label]) if only else label

    switches = [
        sum(a != b for a, b in pairwise(identity(detector[v][1]) for v in sorted(detector) if v[1] == label))
        for label in {label for _, label in truth}
    ]
    return counts | {
        "ed_unmatched": unmatched,
        "n_gt_vertices": len(truth),
        "n_gt_edges": len(truth_edges),
        "n_pred_vertices": len(result),
        "n_pred_edges": len(result_edges),
        "det": score(in_masks, 10 * len(truth)),
        "tra": score(sum(WEIGHTS[kind] * count for kind, count in counts.items()), nothing),
        "tra_ceiling": score(in_masks + 1.5 * lost, nothing),
        "switches": sum(switches),
        "tracks_with_switches": np.count_nonzero(switches),
        "gt_tracks": len(switches),
    }


def iou_matrix(previous, current):
    rows, columns = ([label for label in np.unique(frame) if label] for frame in (previous, current))
    iou = [
        ((previous == a) & (current == b)).sum() / ((previous == a) | (current == b)).sum()
        for a in rows
        for b in columns
    ]
    return rows, columns, np.reshape(iou, (len(rows), len(columns)))


def _path(edges, start, stop):
    """The edges that lead from one vertex to another, or none."""
    source, path = {b: a for a, b in edges}, []
    while stop != start and stop in source:
        path.append((source[stop], stop))
        stop = source[stop]
    return path if stop == start else []


class Judged:
    """Both graphs with the free objects marked, for the causes, the bridges and the edge measures."""

    def __init__(self, gt, pred, gt_lineage, pred_lineage, convention="ctc", border=0, sparse=False):
        self.row, self.sparse = row(gt, pred, gt_lineage, pred_lineage, convention, border, sparse), sparse
        self.truth, self.truth_edges = graph(gt, gt_lineage, convention)
        self.result, self.result_edges = graph(pred, pred_lineage, convention)
        self.detector = detectors(gt, pred)
        self.hits = Counter(self.detector.values())
        self.truth_of = {result: truth for truth, result in self.detector.items() if self.hits[result] == 1}
        self.carried = carried_edges(self.detector, self.result_edges)
        height, width = pred.shape[-2:]
        field = pred[..., border : max(0, height - border), border : max(0, width - border)]
        counted = {v for v in self.result if v in self.hits or (not sparse and v[1] in field[v[0]])}
        charged = counted if convention == "spacr" else self.truth_of.keys()
        self.wrong = [
            (a, b) for a, b in self.result_edges if {a, b} <= charged and self.in_truth(a, b) not in self.truth_edges
        ]

    def in_truth(self, *vertices):
        return tuple(map(self.truth_of.get, vertices))

    def right_bridges(self):
        """Each with the truth edges under it."""
        steps = [pair for pair in pairwise(sorted(self.result, key=lambda v: v[::-1])) if pair[0][1] == pair[1][1]]
        gaps = [(a, b) for a, b in [*steps, *self.result_edges] if b[0] - a[0] > 1 and all(self.in_truth(a, b))]
        paths = {gap: _path(self.truth_edges, *self.in_truth(*gap)) for gap in gaps}
        return {gap: path for gap, path in paths.items() if path and not any(a in self.detector for a, _ in path[:-1])}

    def measures(self):
        bridges, found = self.right_bridges(), self.truth_edges.keys() & self.carried.keys()
        spanned = {edge for path in bridges.values() for edge in path}
        cost = sum(weight * self.row[kind] for kind, weight in WEIGHTS.items())
        cost -= len(bridges.keys() & set(self.wrong)) + 1.5 * len(spanned - found)
        reported, real = self.row["n_pred_edges"], len(self.truth_edges)
        if self.sparse:
            sources, targets = ({self.detector.get(edge[end]) for edge in self.truth_edges} for end in (0, 1))
            reported = sum(a in sources or b in targets for a, b in self.result_edges)
        wholes = {"edge_precision": reported, "edge_recall": real, "edge_jaccard": reported + real - len(found)}
        return {
            "tra_bridged": max(0, 1 - cost / (10 * len(self.truth) + 1.5 * real)),
            **{name: len(found) / whole if whole else np.nan for name, whole in wholes.items()},
        }

    def causes(self):
        """How many errors there are of each `(kind, cause)`."""
        causes = Counter(
            {("fn", "missed"): self.row["fn"], ("ns", "merged"): self.row["ns"], ("fp", "extra"): self.row["fp"]}
        )
        truth_out, result_out = (Counter(a for a, _ in edges) for edges in (self.truth_edges, self.result_edges))
        bridges, touched = self.right_bridges(), {v for edge in self.wrong for v in self.in_truth(*edge)}
        for a, b in self.wrong:
            causes["ed", "bridge" if (a, b) in bridges else "false division" if result_out[a] > 1 else "swap"] += 1
        for (a, b), kind in self.truth_edges.items():
            if a not in self.detector or b not in self.detector:
                causes["ea", "missed"] += 1
            elif self.hits[self.detector[a]] > 1 or self.hits[self.detector[b]] > 1:
                causes["ea", "merged"] += 1
            elif (a, b) not in self.carried:
                causes[
                    "ea", "missed division" if truth_out[a] > 1 else "swap" if {a, b} & touched else "broken link"
                ] += 1
            elif self.carried[a, b] != kind:
                divides = result_out[self.detector[a]] > 1
                causes[
                    "ec", "missed division" if truth_out[a] > 1 else "false division" if divides else "broken link"
                ] += 1
        return +causes


def correct_edges(gt, pred, gt_lineage, pred_lineage, error_type, relax_gt, relax_pred):
    truth, result, detector = graph(gt, gt_lineage)[1], graph(pred, pred_lineage)[1], detectors(gt, pred)
    carried = carried_edges(detector, result)
    if error_type == "ctc":
        return {edge for edge, kind in truth.items() if carried.get(edge) == kind}
    partner = {a: b for a, b in detector.items() if list(detector.values()).count(b) == 1}
    right = truth.keys() & carried.keys()
    for a, b in truth if relax_gt else ():
        if b[0] - a[0] > 1 and a in partner and b in partner and _path(result, partner[a], partner[b]):
            right.add((a, b))
    for a, b in carried if relax_pred else ():
        right.update(_path(truth, a, b) if b[0] - a[0] > 1 else ())
    truth_out, result_out = (Counter(a for a, _ in edges) for edges in (truth, result))
    return {edge for edge in right if not any(result_out[partner.get(v)] > 1 and truth_out[v] < 2 for v in edge)}


def by_length(truth_edges, correct, max_length, lineages):
    """Walks every window of every component."""
    out = Counter(a for a, _ in truth_edges)
    steps = {}  # (from, to): whether it is correct
    for a, b in truth_edges:
        if lineages or out[a] < 2:
            stops = [a, *((t, "on the way to", b) for t in range(a[0] + 1, b[0])), b]
            steps |= dict.fromkeys(pairwise(stops), (a, b) in correct)

    def below(vertex, until):
        return [s for step in steps if step[0] == vertex and vertex[0] < until for s in (step, *below(step[1], until))]

    counts = {w: [] for w in range(1, max_length + 1)}
    for root in {a for a, _ in steps} - {b for _, b in steps}:
        component = below(root, np.inf)
        last = max(b[0] for _, b in component)
        for w, segments in counts.items():
            if last - root[0] < w:
                segments.append(all(steps[step] for step in component))
            for a, b in component:
                if a[0] + w <= last:
                    segments.append(all(steps[step] for step in [(a, b), *below(b, a[0] + w)]))
    return {w: (sum(segments), len(segments)) for w, segments in counts.items()}
