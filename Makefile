PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv-lowest

.PHONY: demo test test-lowest lint bench

demo: .venv/.product
	$(BIN)/python examples/demo.py

test: .venv/.dev
	$(BIN)/pytest -q -rs -n auto

test-lowest: $(LOWEST)/.dev
	$(LOWEST)/bin/pytest -q -rs -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks.speed $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

$(LOWEST)/.dev: pyproject.toml .ci/minimums.py
	$(PYTHON) -m venv $(LOWEST)
	$(PYTHON) .ci/minimums.py > $(LOWEST)/minimums.txt
	$(LOWEST)/bin/python -m pip install --quiet --editable '.[dev]' -r $(LOWEST)/minimums.txt
	touch $@
