PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --quiet --disable-pip-version-check
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Many containers set this. Each program that a test starts would then compile our source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo lab test lint bench marking coach fixes plain mutation versions windows pyodide screenshots

demo: .venv/ready
	@$(BIN)/m269 demo

# `make lab ALL=1` adds the exercises that give away another's answers.
lab: .venv/ready
	$(BIN)/python -m tools.lab lab $(if $(ALL),--all)
	cd lab && ../$(BIN)/jupyter lab $(ARGS)

test: .venv/ready
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/ready
	$(BIN)/python -m tools.bench $(ARGS)

marking: .venv/ready
	$(BIN)/python -m tools.marking

coach: .venv/ready
	$(BIN)/python -m tools.coach $(ARGS)

fixes: .venv/ready
	$(BIN)/python -m tools.fixes $(ARGS)

plain: .venv/ready
	$(BIN)/python -m tools.plain_courses $(ARGS)

mutation: .venv/dev-ready
	$(BIN)/python -m tools.mutation $(ARGS)

versions: .venv/dev-ready
	$(BIN)/python -m tools.versions

windows: .venv/dev-ready
	$(BIN)/python -m tools.windows

# The JupyterLite journey needs this, and npm.
.venv/pyodide/pyodide-lock.json: | .venv/dev-ready
	$(BIN)/python -m tools.pyodide .venv/pyodide

pyodide: .venv/pyodide/pyodide-lock.json

screenshots: pyodide
	M269_FULL=1 M269_SCREENSHOTS=docs/images $(BIN)/pytest tests/browser

.venv/ready: pyproject.toml
	@echo "Installing into .venv..."
	@$(PYTHON) -m venv .venv
	@$(PIP) --editable '.[test]'
	@touch $@

# For so many packages, uv takes a third of pip's time.
.venv/dev-ready: pyproject.toml
	@$(PYTHON) -m venv .venv
	@$(PIP) uv
	@$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --editable '.[test,site,dev]'
	@touch .venv/ready $@
