# From the checkout: conda env update -f environment.yml
# `env create` fails on `nodefaults` in conda 26.7.
name: tragap
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .
