PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
# Extras to install as well, as in `make test EXTRAS=boosting,deep`.
EXTRAS ?=
INSTALLED := .venv/installed$(EXTRAS:%=-%)
# UV=1 installs with uv, which is quicker, but does not read pip's settings, such as a mirror.
ifdef UV
INSTALL := $(BIN)/uv pip install --python .venv
else
INSTALL := $(BIN)/python -m pip install --no-compile
endif
# Studies share their folds through one store, which is not committed.
RUN := $(BIN)/sence-bench run store=out/records
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -q
REPORT := $(BIN)/sence-bench report
SENCE_METRICS := hamming_loss,ranking_loss,one_error,coverage,average_precision,macro_auc
LLRD_METRICS := one_error,coverage,ranking_loss,average_precision,macro_f1,micro_f1
TOP_K_METRICS := precision_at_1,precision_at_3,precision_at_5,psp_at_1,psp_at_3,psp_at_5,ndcg_at_3,ndcg_at_5
STUDIES := sence_paper sence_base_learners sence_ablations sence_sensitivity sence_misses \
	sence_learner_misses llrd_paper llrd_ties equal_ratio controls stability loo_stack \
	loo_stack_other_sets noise learning extreme
SUITES ?= applied holdout core large

.PHONY: demo test quick verify-results lint format bench report reproduce-tables reproduce-all leaderboard

demo: $(INSTALLED)
	$(BIN)/sence-bench run experiment=demo output=out/demo
	$(BIN)/sence-bench report out/demo

# The lint takes a core that would be idle while verify-results reads the studies.
test: $(INSTALLED)
	$(MAKE) -j2 lint verify-results
	$(PYTEST)

quick: $(INSTALLED)
	$(PYTEST) -m "not slow"

# LARGE=1 adds a fold of every data set; METHODS="sence lift" leaves out the other methods.
verify-results: $(INSTALLED)
	$(BIN)/python -m scripts.verify_results $(if $(LARGE),--large) $(METHODS)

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
	$(MAKE) report-sence_paper
	$(BIN)/python -m scripts.paper_tables table_2 table_3 table_4
	$(BIN)/python -m scripts.paper_tests
	$(BIN)/python -m scripts.paper_figures figure_1

reproduce-all: $(INSTALLED)
	for study in $(STUDIES); do $(RUN) experiment=$$study output=results/$$study || exit; done
	$(BIN)/sence-bench run experiment=sence_timing output=results/sence_timing store=out/timing
	$(MAKE) report

# A suite's config accepts a time-out as a result. SUITES=core leaves out the other suites.
leaderboard: $(SUITES:%=leaderboard-%)

leaderboard-%: $(INSTALLED)
	$(RUN) experiment=$* output=results/$*
	$(MAKE) -s report-$*

report: $(INSTALLED)
	for folds in results/*/folds.csv; do $(MAKE) -s report-$$(basename $${folds%/*}) || exit; done
	for script in paper_tables paper_tests paper_figures claims findings; do \
		$(BIN)/python -m scripts.$$script || exit; done

report-%: $(INSTALLED)
	$(REPORT) results/$* --metrics $(SENCE_METRICS)

report-applied report-holdout report-core report-large: report-%: $(INSTALLED)
	$(BIN)/sence-bench leaderboard --suite $* --output results/$*/leaderboard

# Table VI has only these three metrics.
report-sence_base_learners: $(INSTALLED)
	$(REPORT) results/sence_base_learners --metrics hamming_loss,one_error,average_precision

report-controls: $(INSTALLED)
	$(REPORT) results/controls results/sence_paper --metrics $(SENCE_METRICS)

report-extreme: $(INSTALLED)
	$(REPORT) results/extreme --control ensemble --metrics $(TOP_K_METRICS)

report-llrd_paper report-llrd_ties report-noise report-learning report-text: report-%: $(INSTALLED)
	$(REPORT) results/$* --metrics $(LLRD_METRICS)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
ifdef UV
	$(BIN)/python -m pip install --quiet uv
endif
	$(INSTALL) --quiet --constraint constraints.txt \
		--editable ".[$(subst boosting,lightgbm,$(EXTRAS:%=%,))test]"
# BOOMER asks for an older scikit-learn than constraints.txt does, but runs on ours.
ifneq (,$(findstring boosting,$(EXTRAS)))
	$(INSTALL) --quiet --constraint constraints.txt --no-deps \
		$(patsubst %,"mlrl-%; python_version >= '3.11'",boomer common util)
endif
# Where Python may not cache bytecode, every worker would otherwise compile its imports again.
# This is quicker than the installers' own compiling: it uses all cores, and skips what we hardly import.
# A few of the libraries' files are for another version of Python, and fail.
	$(BIN)/python -m compileall -qq -j 0 -x '\btests\b|transformers.models' .venv sence_bench || true
	touch $@
