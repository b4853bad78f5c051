"""DeepCell's .trk: a tar of the tracked labels and their lineage. Nothing is unpacked to disk."""

import json
import tarfile
from pathlib import Path

import numpy as np

from ..._util import limits
from ..._util.problems import InputError, reading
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
        listed = [(t, int(label)) for label, track in tracks.items() for t in track["frames"]]
        frame, label = np.array(listed, np.int64).reshape(-1, 2).T
        child, parent = np.array(pairs, np.int64).reshape(-1, 2).T
    found = nodes.from_tracks(path, frame, label, (child, parent))
    return placed(path, masks, found, Marks(label), Options(first_frame=0), keep_rest=True)
