PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST_RAY := 2.52.0
PIPELINES := en_core_web_sm pt_core_news_md
# The requirements that pyproject.toml lists under an extra.
extra = $(shell $(PYTHON) -c "import shlex, tomllib; \
	print(shlex.join(tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['$(1)']))")

.PHONY: demo demo-pt test test-tools test-plain test-checked test-oldest-ray lint docs refresh-docs peers

# A source distribution lacks the non-commercial package.
.DEFAULT_GOAL := $(if $(wildcard data/noncommercial),demo,demo-pt)

demo: $(VENV)/.installed $(VENV)/.noncommercial
	$(BIN)/prosa score essay-en data/samples/class
	mkdir -p build
	$(BIN)/prosa explain essay-en data/samples/class --report build/class.html
	@echo
	@echo "The model essay-en is for non-commercial use only (CC BY-NC-SA 4.0). To remove it:"
	@echo "    $(BIN)/pip uninstall prosa-noncommercial"
	@echo "Open $(abspath build/class.html) in a browser."

# The same in Portuguese, which installs nothing that is non-commercial.
demo-pt: $(VENV)/.installed
	$(BIN)/prosa score essay-pt data/samples/turma --source data/samples/tema.txt
	mkdir -p build
	$(BIN)/prosa explain essay-pt data/samples/turma --source data/samples/tema.txt \
		--report build/turma.html --report-lang pt
	@echo "Open $(abspath build/turma.html) in a browser."

test-tools: $(VENV)/.installed-test $(VENV)/.noncommercial $(VENV)/.pipelines $(VENV)/.encoder

# Kernels are tested twice: as users run them, and with every array access checked.
test: test-plain test-checked

test-plain: test-tools
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

test-checked: test-tools
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest -q -p tests.every_kernel --ignore tests/kernels/test_cache.py \
		tests/kernels tests/annotation tests/language tests/indices tests/profiles \
		tests/learn/test_blocks.py tests/learn/test_copies.py tests/learn/test_ngram_kernels.py tests/learn/test_selection.py \
		tests/learn/test_padding.py tests/learn/test_scoring_kernels.py

# Prosa and the tests' own nodes turn off Ray's statistics and its queries to cloud metadata addresses.
test-oldest-ray: $(VENV)/ray-$(OLDEST_RAY)
	PYTHONPATH=$(abspath $<) $(BIN)/python -c "import ray; assert ray.__version__ == '$(OLDEST_RAY)'"
	PYTHONPATH=$(abspath $<) $(BIN)/pytest -q \
		tests/run/test_private_ray.py tests/run/test_interruptions.py tests/run/test_cluster.py \
		-k "imported_ray or token or loopback or ray-term or killed_actor or connected_program"

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.installed-test
	$(BIN)/sphinx-build -q -W -E -c docs . build/site

# Rewrites the output that the manual shows, where it no longer is what the commands print.
refresh-docs: $(VENV)/.installed-test $(VENV)/.noncommercial
	REFRESH_DOCS=1 $(BIN)/pytest -q tests/test_docs.py

# The tools that bench/throughput compares with. spaCy's pipelines come from conda-forge. pybiber fails on Polars 2.
peers:
	micromamba create -y -p ./.venv-peers -c conda-forge python=3.11 pip $(PIPELINES:%=spacy-model-%)
	.venv-peers/bin/python -m pip install $(call extra,peers) 'polars<2'

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.noncommercial: data/noncommercial/pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e data/noncommercial
	touch $@

# Few of these packages' modules are ever imported, and to make bytecode of them all takes longer than to install.
$(VENV)/.installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-compile -e '.[test,lint,docs,encoder]'
	touch $@ $(VENV)/.installed

# spaCy's trained pipelines are not on PyPI. They come from conda-forge if micromamba is there, and else from spaCy.
$(VENV)/.pipelines: $(VENV)/.installed-test
	if command -v micromamba >/dev/null; then \
		rm -rf $(VENV)/pipelines && \
		micromamba create -q -y -p $(abspath $(VENV))/pipelines -c conda-forge --no-deps $(PIPELINES:%=spacy-model-%) && \
		echo $(abspath $(VENV))/pipelines > "$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')/pipelines.pth"; \
	else \
		for name in $(PIPELINES); do $(BIN)/python -m spacy download $$name || exit; done; \
	fi
	touch $@

$(VENV)/ray-$(OLDEST_RAY): | $(VENV)/.installed-test
	$(BIN)/python -m pip install -q --no-compile --no-deps --target $@ ray==$(OLDEST_RAY)

# One test reads a small real encoder, and skips if it is not on this machine.
$(VENV)/.encoder: $(VENV)/.installed-test
	$(BIN)/python -c "from prosa.encoding import choose_encoder; choose_encoder('sentence-transformers/all-MiniLM-L6-v2')"
	touch $@
