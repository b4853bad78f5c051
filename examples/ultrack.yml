# The environment of ultrack_tracker.py. With PyTorch, it takes several gigabytes.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - torch==2.13.0
      - ultrack==0.8.0
