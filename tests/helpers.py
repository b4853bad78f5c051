"""Tiny and random movies, and ways to put them in files and to run the command on them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import tifffile

import tragap

ROOT = Path(__file__).parents[1]
COUNTS = ("ns", "fn", "fp", "ed", "ea", "ec")


def tiny(text):
    """`(masks, lineage)` from text such as `11 23 2<1 3<1`: a word is a frame, `.` background, `2<1` a child of 1."""
    words = text.split()
    lineage = dict(map(int, word.split("<")) for word in words if "<" in word)
    rows = np.array([[int(mark.replace(".", "0")) for mark in word] for word in words if "<" not in word], np.uint16)
    return rows[:, None].repeat(2, axis=1).repeat(2, axis=2), lineage


def pair(truth, result):
    """Two tiny movies in the order that the scoring calls take them."""
    (gt, gt_lineage), (pred, pred_lineage) = tiny(truth), tiny(result)
    return gt, pred, gt_lineage, pred_lineage


def random_pair(seed, *, merges=True, gaps=True, odd_divisions=True, depth=(), frames=9):
    """A truth with divisions and gaps, and a result with every kind of error. Both obey the challenge's rules.

    Cells sit in the slots of a grid, so that each error is made on purpose. An odd division has three daughters, or
    a mother that was born of a division in the frame before.
    """
    rng, slots = np.random.default_rng(seed), 12
    nodes, edges = [], {}

    def most_children(node, edges):
        return 3 if odd_divisions else 1 if list(edges.values()).count(edges.get(node)) > 1 else 2

    for t in range(frames):
        free = list(rng.permutation(slots))
        for node in [n for n in nodes if n not in edges.values() and t - n[0] in ((1, 2, 3) if gaps else (1,))]:
            children = rng.choice(4, p=[0.15, 0.62, 0.2, 0.03])
            for _ in range(min(children, len(free), most_children(node, edges))):
                nodes.append((t, free.pop()))
                edges[nodes[-1]] = node
        nodes += [(t, slot) for slot in free[: 3 if t == 0 else rng.integers(2)]]

    rate = rng.choice([0.02, 0.08, 0.2])
    empty = [(t, slot) for t in range(frames) for slot in range(slots) if (t, slot) not in nodes]
    found = sorted(
        [n for n in nodes if rng.random() > rate or n == nodes[0]] + [n for n in empty if rng.random() < rate / 3]
    )
    wide = {n for n in found if merges and n[1] % 2 == 0 and rng.random() < rate}
    found = [n for n in found if (n[0], n[1] - 1) not in wide]
    links = {}
    for node in found:
        source = edges.get(node)
        while gaps and source is not None and source not in found:
            source = edges.get(source)
        if rng.random() < rate:
            near = [n for n in found if node[0] - n[0] in ((1, 2) if gaps else (1,))]
            source = [*near, None][rng.integers(len(near) + 1)]
        if source in found and list(links.values()).count(source) < most_children(source, links):
            links[node] = source

    def draw(nodes, edges, wide, renaming):
        masks, labels, lineage = np.zeros((frames, *depth, 8, 4 * slots // 2), np.uint16), {}, {}
        fresh = list(1 + rng.permutation(len(nodes)))
        for node in sorted(nodes):
            source = edges.get(node)
            goes_on = source and source[0] == node[0] - 1 and list(edges.values()).count(source) == 1
            labels[node] = labels[source] if goes_on and rng.random() >= renaming else int(fresh.pop())
            if source and labels[source] != labels[node]:
                lineage[labels[node]] = labels[source]
            y, x = 4 * (node[1] // 6), 4 * (node[1] % 6)
            masks[node[0], ..., y : y + rng.integers(3, 5), x : x + (8 if node in wide else 4)] = labels[node]
        return masks, lineage

    (gt, gt_lineage), (pred, pred_lineage) = draw(nodes, edges, (), 0.02), draw(found, links, wide, 0.04)
    return gt, pred, gt_lineage, pred_lineage


def noisy_pair(seed):
    """Movies that obey no rule: labels vanish and return, objects fall apart, and parents outlive their children."""
    rng = np.random.default_rng(seed)
    shape = (rng.integers(1, 7), *[(3, 4), (2, 3, 3), (1, 9)][seed % 3])
    gt = rng.integers(0, 7, shape) * (rng.random(shape) < 0.7)
    pred = np.where(rng.random(shape) < 0.3, rng.integers(0, 7, shape), gt)
    late = 6 * (np.arange(shape[0]) >= rng.integers(1, 5)).reshape(-1, *[1] * (len(shape) - 1))
    lineages = [{child: int(rng.integers(child)) for child in range(1, 15)} for _ in range(2)]
    return (gt + late) * (gt > 0), (pred + late) * (pred > 0), *lineages


def track_lines(masks, lineage):
    frames = {label: np.flatnonzero([label in frame for frame in masks]) for label in np.unique(masks) if label}
    return [(label, seen[0], seen[-1], lineage.get(label, 0)) for label, seen in frames.items()]


def write_ctc(folder, masks, lineage=None, prefix="mask", **options):
    """A folder of frames, with a track file if there is a lineage."""
    folder.mkdir(parents=True, exist_ok=True)
    for t, frame in enumerate(masks):
        tifffile.imwrite(folder / f"{prefix}{t:03}.tif", frame, photometric="minisblack", **options)
    if lineage is not None:
        text = "".join(" ".join(map(str, line)) + "\n" for line in track_lines(masks, lineage))
        (folder / ("res_track.txt" if prefix == "mask" else "man_track.txt")).write_text(text)
    return folder


def write_pair(folder, gt, pred, gt_lineage, pred_lineage):
    return write_ctc(folder / "01_GT/TRA", gt, gt_lineage, "man_track"), write_ctc(
        folder / "01_RES", pred, pred_lineage
    )


def score_paths(truth, result, **options):
    (gt, gt_lineage), (pred, pred_lineage) = tragap.read(truth), tragap.read(result)
    return tragap.score_tracking(gt, pred, gt_lineage, pred_lineage, **options)


def subset(row, keys):
    return {key: row[key] for key in keys}


def command(*words, **options):
    """Run `tragap` as its own process."""
    return subprocess.run([sys.executable, "-m", "tragap", *map(str, words)], capture_output=True, text=True, **options)
