PYTHON ?= python3
BIN := .venv/bin

# These tests train too briefly to repay an optimising compiler.
BRIEF := $(patsubst %,tests/test_%.py,actions cli contract docs faults report worlds)
UNOPTIMISED := --xla_backend_optimization_level=0 --xla_cpu_opt_preset=FAST_COMPILE
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile

unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint test-learning test-brief format

demo: .venv/installed
	$(BIN)/etude discover examples/point.py:Point --method metra --steps 30k

test: .venv/installed-dev
	$(MAKE) --jobs --output-sync lint test-learning test-brief

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-learning: .venv/installed-dev
	$(PYTEST) $(addprefix --ignore=,$(BRIEF))

test-brief: .venv/installed-dev
	XLA_FLAGS='$(UNOPTIMISED)' $(PYTEST) $(BRIEF)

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
