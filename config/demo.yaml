# What runs when no config is given. SIMULATED stands for the folder into which the simulated movies are written,
# and EXAMPLES for the examples folder.
thresholds: [0.0, 0.05, 0.1, 0.2, 0.3, 0.5]
datasets:
  simulated-slow-cells: &dataset
    truth: SIMULATED/{dataset}/{movie}_GT/TRA
    images: SIMULATED/{dataset}/{movie}
    segmentations:
      flawed: SIMULATED/{dataset}/{movie}_SEG
  simulated-fast-cells: *dataset
  simulated-3d: *dataset
trackers:
  overlap-fork:
    function: EXAMPLES/overlap_tracker.py:track
