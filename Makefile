PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo lab test lint bench mutation versions screenshots

demo: .venv/ready
	$(BIN)/m269 demo

# `make lab ALL=1` adds the exercises that give away another's answers.
lab: .venv/ready
	$(BIN)/python -m tools.lab lab $(if $(ALL),--all)
	cd lab && ../$(BIN)/jupyter lab $(ARGS)

test: .venv/ready
	$(BIN)/pytest -n auto --dist loadfile $(ARGS)

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/ready
	$(BIN)/python -m tools.bench $(ARGS)

mutation: .venv/dev-ready
	$(BIN)/python -m tools.mutation $(ARGS)

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	touch $@

.venv/dev-ready: .venv/ready
	$(BIN)/python -m pip install --quiet --editable '.[test,site,dev]'
	touch $@
