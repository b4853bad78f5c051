# btrack's wheel needs a newer C++ runtime (GLIBCXX_3.4.32) than many Linux systems have. This brings one.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - libstdcxx>=13.2
  - pip
  - pip:
      - btrack==0.7.0
      - pandas
