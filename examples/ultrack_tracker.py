"""An adapter for ultrack, which picks masks and links together, and so may change the masks that it is given.

ultrack brings PyTorch with it, so it gets an environment of its own, which has no tragap:

trackers:
  ultrack:
    function: examples/ultrack_tracker.py:track
    conda: examples/ultrack.yml
    params: {max_distance: 60}
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import ultrack


def track(masks, max_distance=15, min_area=20, division_weight=-0.001):
    """Returns ultrack's masks painted with track ids, and `{child: parent}`. Lengths and areas are in pixels."""
    with TemporaryDirectory() as folder:  # for its database, which jobs must not share
        config = ultrack.MainConfig()
        config.data_config.working_dir = Path(folder)
        config.segmentation_config.min_area = min_area
        config.linking_config.max_distance = max_distance
        config.tracking_config.division_weight = division_weight
        config.tracking_config.solver_name = "CBC"  # which needs no licence
        config.tracking_config.n_threads = 1
        ultrack.track(config, labels=masks)
        table, lineage = ultrack.to_tracks_layer(config)
        return np.asarray(ultrack.tracks_to_zarr(config, table)), lineage
