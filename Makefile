PYTHON ?= python3
BIN := .venv/bin
DATA := $(or $(LIF_DATA),data)
OTHERS := siddhartamukherjee/NEU-DET-Steel-Surface-Defect-Detection congduytran12/Trash-Classification- \
	surabhiiyer/CreepyTeddy- TrungTVo/spatial-pyramid-matching-scene-recognition

.PHONY: run test lint paper other-datasets lab bench

run: .venv/.test  ## the notebooks, on the rendered demo set
	$(BIN)/lif reproduce --demo

test: .venv/.test
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

paper: .venv/.test .venv/.learned other-datasets  ## the real datasets; rewrites the committed results
	$(BIN)/lif download eth80 caltech101
	$(BIN)/lif reproduce --publish

other-datasets:  ## those of notebook 10
	for name in $(OTHERS); do \
		test -d "$(DATA)/$${name#*/}" || git clone --depth 1 "https://github.com/$$name" "$(DATA)/$${name#*/}" || exit; \
	done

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
