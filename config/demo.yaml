# What runs when no config is given. SIMULATED stands for the folder into which the simulated movies are written,
# and EXAMPLES for the examples folder.
thresholds: [0.0, 0.05, 0.1, 0.2, 0.3, 0.5]
datasets:
  simulated-slow-cells: &masks
    truth: SIMULATED/{dataset}/{movie}_GT/TRA
    images: SIMULATED/{dataset}/{movie}
    segmentations:
      flawed: SIMULATED/{dataset}/{movie}_SEG
  simulated-fast-cells: *masks
  simulated-3d: *masks
  simulated-points:
    truth: SIMULATED/{dataset}/{movie}_truth.csv
    radius: 4
    segmentations:
      detected: SIMULATED/{dataset}/{movie}_detections.csv
trackers:
  overlap-fork:
    function: EXAMPLES/overlap_tracker.py:track
    datasets: [simulated-slow-cells, simulated-fast-cells, simulated-3d]
  nearest-linker:
    linker: EXAMPLES/nearest_linker.py:link
    datasets: [simulated-points]
