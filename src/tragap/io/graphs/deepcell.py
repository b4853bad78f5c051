"""DeepCell's .trk: a tar of the tracked labels and their lineage. Nothing is unpacked to disk."""

import json
import tarfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from ..._util import limits
from ..._util.arrays import Array
from ..._util.problems import InputError, reading
from ...pixels.movie import HeldMovie
from ...pixels.scan import scan_one
from ..frames.npy import NpyMovie
from ..options import Options
from ..tracking import Tracking
from . import nodes
from .marks import Marks
from .overlay import placed


def read_trk(path: Path) -> Tracking:
    with reading(path):
        archive = tarfile.open(path)  # noqa: SIM115 (frames are read from it later)
        masks, tracks = None, None
        for member in archive:
            limits.check(path, member.offset_data + member.size, limits.UNPACKED_BYTES, "bytes unpacked")
            name, stream = Path(member.name).name, archive.extractfile(member) if member.isfile() else None
            if stream and name == "tracked.npy":
                masks = NpyMovie(path, stream, member.size)
            elif stream and name in ("lineage.json", "lineages.json"):
                limits.check(path, member.size, limits.TEXT_BYTES, "bytes of lineage")
                tracks = json.load(stream)
            if masks is not None and tracks is not None:
                break
        else:
            raise InputError(f"{path}: expected tracked.npy and lineage.json in the archive")
        if isinstance(tracks, list):
            if len(tracks) != 1:
                raise InputError(f"{path}: holds {len(tracks)} movies; save each as its own .trk")
            (tracks,) = tracks
        pairs = [(int(label), track.get("parent") or -1) for label, track in tracks.items()]
        pairs += [(child, int(label)) for label, track in tracks.items() for child in track.get("daughters") or ()]
        listed = {int(label): {int(t) for t in track["frames"]} for label, track in tracks.items()}
        child, parent = np.array(pairs, np.int64).reshape(-1, 2).T
    masks.has_tracks = True
    held = HeldMovie(masks, str(path))  # the archive cannot be read twice without unpacking it twice
    objects = scan_one(map(held.runs, range(len(held))))[0]
    label = objects.label.astype(np.int64)
    found = nodes.from_tracks(path, objects.frame, label, (child, parent))
    found.remarks += _disagreements(path, listed, objects.frame, label)
    return placed(path, held, found, Marks(label), Options(), from_zero=True)


def _disagreements(path: Path, listed: dict[int, set[int]], frame: Array, label: Array) -> list[str]:
    """The masks decide which frames a track is in."""
    drawn = defaultdict(set)
    for t, track in zip(frame.tolist(), label.tolist(), strict=True):
        drawn[track].add(t)
    notes = []
    for track in sorted(listed.keys() | drawn.keys()):
        if differ := drawn[track] ^ listed.get(track, set()):
            cause = "drawn but not listed" if min(differ) in drawn[track] else "listed but not drawn"
            notes.append(f"{path}: track {track} is {cause} in frame {min(differ)}")
    return notes
