# The environment of ultrack_tracker.py. With PyTorch, it takes several gigabytes.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13 # the newest that ultrack takes
  - pip
  - pip:
      - torch==2.16.0
      - ultrack==0.8.0
