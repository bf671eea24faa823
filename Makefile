PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint paper lab bench

run: .venv/.test  ## the notebooks, on the rendered demo set
	$(BIN)/lif reproduce --demo

test: .venv/.test
	$(BIN)/pytest

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

paper: .venv/.test .venv/.learned  ## the real datasets; rewrites the committed results
	$(BIN)/lif download eth80 caltech101
	$(BIN)/lif reproduce --publish

lab: .venv/.test  ## JupyterLab, on your own copies of the notebooks in my-notebooks/
	$(BIN)/lif lab $(LAB_FLAGS)

bench: .venv/.test
	$(BIN)/python -m benchmarks $(BENCH)

$(BIN)/python:
	$(PYTHON) -m venv .venv

# .venv/.EXTRA records that the package is installed with that extra.
.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
