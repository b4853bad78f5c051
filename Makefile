# Each target makes the environment that it needs. CORES and ARGS are optional.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
CORES ?= all

.PHONY: run test test-all lint bench

run: .venv/installed
	.venv/bin/tragap run $(ARGS) --cores $(CORES)

test: .venv-dev/installed
	.venv-dev/bin/pytest --numprocesses auto --dist worksteal -m "not slow" $(ARGS)

test-all: .venv-dev/installed
	.venv-dev/bin/pytest --numprocesses auto --dist worksteal $(ARGS)

lint: .venv-dev/installed
	.venv-dev/bin/ruff check .
	.venv-dev/bin/ruff format --check .
	.venv-dev/bin/mypy
	npx --yes @biomejs/biome@2.6.13 ci --error-on-warnings src/tragap/report/page

bench: .venv-dev/installed
	.venv-dev/bin/python benchmarks/run.py $(ARGS)

.venv/installed: PACKAGE = .
.venv-dev/installed: PACKAGE = .[dev]
.venv/installed .venv-dev/installed: pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --editable "$(PACKAGE)"
	$(@D)/bin/python -m compileall -q src
	touch $@
