# From the checkout: conda env create -f environment.yml
name: tragap
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - pip
  - pip:
      - --editable .
