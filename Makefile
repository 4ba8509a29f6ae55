PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Studies share their folds through one store, which is not committed.
RUN := $(BIN)/sence-bench run store=out/records
STUDIES := sence_paper sence_base_learners sence_ablations sence_sensitivity llrd_paper \
	equal_ratio controls

.PHONY: demo test lint format bench report reproduce-tables reproduce-all

demo: $(INSTALLED)
	$(BIN)/sence-bench run experiment=demo output=out/demo
	$(BIN)/sence-bench report out/demo

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -q

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(PARTS)

reproduce-tables: $(INSTALLED)
	$(RUN) experiment=sence_paper output=results/sence_paper
	$(BIN)/sence-bench report results/sence_paper

reproduce-all: $(INSTALLED)
	for study in $(STUDIES); do $(RUN) experiment=$$study output=results/$$study || exit; done
	$(BIN)/sence-bench run experiment=sence_timing output=results/sence_timing store=out/timing
	$(MAKE) report

report: $(INSTALLED)
	for folds in results/*/folds.csv; do $(BIN)/sence-bench report $${folds%/*} || exit; done
	$(BIN)/python scripts/claims.py

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[test]"
	touch $@
