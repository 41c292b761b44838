PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: all test lowest lint pdf clean

# Prove the chapters, verify their numbers and write output/.
all: $(VENV)/.installed
	$(BIN)/symcheck export

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto

# The tests again, on the lowest version that each dependency is declared to work with. The
# linters stay out, since they would raise some of those versions.
lowest: $(VENV)/.installed-dev
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(VENV)/lowest
	$(BIN)/uv pip install -q --python $(VENV)/lowest --compile-bytecode --resolution lowest-direct -e .
	$(BIN)/uv pip install -q --python $(VENV)/lowest hypothesis pytest pytest-xdist
	$(VENV)/lowest/bin/pytest -q -n auto -k 'not lints_clean'

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict symcheck
	$(BIN)/lint-imports

pdf: $(VENV)/.installed
	$(BIN)/symcheck export --pdf

clean:
	rm -rf $(VENV) build dist .mypy_cache .ruff_cache .pytest_cache .import_linter_cache

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q symcheck
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e '.[dev]'
	$(BIN)/python -m compileall -q symcheck
	touch $@ $(VENV)/.installed
