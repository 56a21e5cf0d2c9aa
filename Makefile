PYTHON ?= python3
BIN := .venv/bin

unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint pytest format

demo: .venv/installed
	$(BIN)/etude discover examples/point.py:Point --method metra --steps 30k

test: .venv/installed-dev
	$(MAKE) --jobs --output-sync lint pytest

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile

format: .venv/installed-dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The tests need PyTorch, whose gigabytes take pip minutes.
.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@ .venv/installed
