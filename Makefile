PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DATA_FLAG = $(if $(DATA),--data "$(DATA)")

.PHONY: site test bench lock lowest

site: $(VENV)/.installed
	$(BIN)/python build_report.py $(DATA_FLAG) $(if $(BASE_URL),--base-url "$(BASE_URL)")

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4

bench: $(VENV)/.installed
	$(BIN)/python benchmarks/run.py $(DATA_FLAG) $(ROWS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "truescore needs Python 3.11 or later. Set PYTHON.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@ $(VENV)/.installed

# Try the lowest versions that pyproject.toml allows. TESTS narrows the run.
LOWEST := $(VENV)/lowest
lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python .ci/lowest.py > $(LOWEST)/pins.txt
	$(LOWEST)/bin/python -m pip install --quiet --no-compile --requirement $(LOWEST)/pins.txt --editable .
	OPENBLAS_NUM_THREADS=1 $(LOWEST)/bin/pytest $(or $(TESTS),-n auto --maxprocesses 4)

# Pin the newest versions that work together, from a clean environment.
lock:
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt
