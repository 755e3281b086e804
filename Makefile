PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint peers

demo: $(VENV)/.installed
	$(BIN)/prosa score difficulty-en data/samples/en

# Kernels are tested twice: as users run them, and with every array access checked.
test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n 2 --dist loadfile
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 --dist loadfile tests/kernels tests/annotation tests/language tests/indices

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tools that bench/throughput compares with. spaCy's pipelines come from conda-forge.
peers:
	micromamba create -y -p ./.venv-peers -c conda-forge python=3.11 pip spacy-model-en_core_web_sm spacy-model-pt_core_news_md
	.venv-peers/bin/python -m pip install textdescriptives lexicalrichness textstat-rs lftk scikit-learn

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[test,lint]'
	touch $@ $(VENV)/.installed
