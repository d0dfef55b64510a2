PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Frameworks pin versions that clash, so each list in this folder gets an environment of its own.
LISTS := tests/frameworks/environments
FRAMEWORKS := .venv-frameworks
ENVIRONMENTS := $(patsubst $(LISTS)/%.in,%,$(wildcard $(LISTS)/*.in))
UV := $(FRAMEWORKS)/uv/bin/uv
# PyTorch is large, so the entailment extra has an environment of its own too.
MODELS := .venv-models
MODEL_PINS := tests/scoring/tiers/constraints.txt
# A small chat model, the tools that convert it, and llama.cpp if PATH has none.
LOCAL := .venv-local
LLAMA_CPP := 9222
LLAMA_SERVER := $(or $(shell command -v llama-server),$(LOCAL)/llama-$(LLAMA_CPP)/bin/llama-server)
# MLflow, which the collector is measured against.
PEER := .venv-peer
# Prometheus and promtool, if PATH has none.
DEPLOY := .venv-deploy
PROMETHEUS_VERSION := 2.34.0
PROMETHEUS := $(or $(shell command -v prometheus),$(DEPLOY)/prometheus-$(PROMETHEUS_VERSION)/bin/prometheus)
PROMTOOL := $(or $(shell command -v promtool),$(DEPLOY)/promtool)
# SeaweedFS, if PATH has none.
WEED := $(or $(shell command -v weed),.venv-cluster/seaweedfs-4.18/bin/weed)
# actionlint, if PATH has none.
ACTIONLINT := $(or $(shell command -v actionlint),$(DEPLOY)/actionlint-1.7.12/bin/actionlint)

# The tests start many Python processes, and each would compile everything again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test test-frameworks test-install test-javascript test-models test-local \
	test-docs test-stress test-deploy test-acceptance test-browser accuracy accuracy-entailment \
	test-cluster bench bench-pages bench-lake picture lint api formats semconv recipes cldr constraints \
	framework-pins
.DELETE_ON_ERROR:

# For a target PREFIX/bin/PROGRAM.
define from-conda-forge
@command -v micromamba > /dev/null || { \
	echo "Put $(@F) on PATH, or micromamba, to install it with." >&2; exit 1; }
micromamba create --quiet --yes --prefix $(abspath $(@D)/..) \
	--override-channels --channel conda-forge '$(1)'
endef

setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(UV):
	$(PYTHON) -m venv $(FRAMEWORKS)/uv
	$(FRAMEWORKS)/uv/bin/python -m pip install --quiet uv==0.13.15

$(FRAMEWORKS)/%/.installed: $(LISTS)/%.txt pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --exact --requirement $< --editable .
	touch $@

$(MODELS)/.installed: pyproject.toml constraints.txt $(MODEL_PINS)
	$(PYTHON) -m venv $(MODELS)
	$(MODELS)/bin/python -m pip install --quiet --constraint constraints.txt \
		--constraint $(MODEL_PINS) --editable '.[entailment]' hypothesis pytest pytest-timeout
	touch $@

$(PEER)/.installed: benchmarks/collector/peer.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) $(@D)
	$(UV) pip install --quiet --python $(@D) --exact --compile-bytecode --requirement $<
	touch $@

$(LOCAL)/llama-%/bin/llama-server:
	$(call from-conda-forge,llama.cpp=$*=cpu*)

$(LOCAL)/model.gguf: tests/support/small_model.py $(MODEL_PINS)
	$(PYTHON) -m venv $(LOCAL)/converter
	$(LOCAL)/converter/bin/python -m pip install --quiet --constraint constraints.txt \
		--constraint $(MODEL_PINS) gguf huggingface_hub safetensors
	HF_HUB_DISABLE_TELEMETRY=1 $(LOCAL)/converter/bin/python -I $< $@

$(DEPLOY)/prometheus-%/bin/prometheus:
	$(call from-conda-forge,prometheus=$*)

.venv-cluster/seaweedfs-%/bin/weed:
	$(call from-conda-forge,seaweedfs=$*)

$(DEPLOY)/actionlint-%/bin/actionlint:
	$(call from-conda-forge,actionlint=$*)

# conda-forge's Prometheus lacks promtool. Debian's is only unpacked, which takes no root and starts
# no service.
$(DEPLOY)/promtool: APT := apt-get -qq -o Dir::State::Lists=$(abspath $(DEPLOY))/apt \
	-o Dir::Cache=$(abspath $(DEPLOY))/apt
$(DEPLOY)/promtool:
	@command -v apt-get > /dev/null || { echo "Put promtool on PATH." >&2; exit 1; }
	mkdir -p $(DEPLOY)/apt/partial
	cd $(DEPLOY)/apt && $(APT) update && \
		{ $(APT) download promtool 2> /dev/null || $(APT) download prometheus; } && \
		dpkg-deb --extract prom*.deb . && cp usr/bin/promtool ..
	rm -r $(DEPLOY)/apt

demo: setup
	$(BIN)/tracejury demo

test: setup
	$(BIN)/pytest --numprocesses auto --dist worksteal

test-frameworks: $(ENVIRONMENTS:%=$(FRAMEWORKS)/%/.installed)
	$(FRAMEWORKS)/main/bin/pytest -m frameworks --numprocesses auto tests/frameworks

test-docs: setup
	$(BIN)/pytest -m docs --numprocesses auto tests/test_docs.py

test-install: setup
	$(BIN)/pytest -m install

test-javascript: setup
	$(BIN)/pytest -m javascript tests/collector

test-browser: setup
	$(BIN)/pytest -m browser --numprocesses auto --dist worksteal tests/web

test-cluster: $(WEED) setup
	WEED='$(abspath $(WEED))' $(BIN)/pytest -m cluster tests/lake

test-stress: setup
	$(BIN)/pytest -m stress --numprocesses auto --dist worksteal tests/collector

test-deploy: $(PROMETHEUS) $(PROMTOOL) setup
	PROMETHEUS='$(PROMETHEUS)' PROMTOOL='$(PROMTOOL)' $(BIN)/pytest -m deploy tests/deploy

test-acceptance: $(ACTIONLINT) setup
	ACTIONLINT='$(abspath $(ACTIONLINT))' $(BIN)/pytest -m acceptance --numprocesses auto
	mkdir -p build/home
	HOME="$$PWD/build/home" $(BIN)/tracejury prove --report-path build/proof.json
	$(BIN)/tracejury gate --proof build/proof.json --policy verification_tests/policy.yaml

test-models: $(MODELS)/.installed
	$(MODELS)/bin/pytest -m models tests/scoring/tiers

test-local: $(LLAMA_SERVER) $(LOCAL)/model.gguf setup
	LLAMA_SERVER='$(LLAMA_SERVER)' LLAMA_MODEL=$(LOCAL)/model.gguf \
		$(BIN)/pytest -m models tests/jury/test_local_model.py tests/traps/test_local_model.py

# These two read public evaluation data from the folder that TRACEJURY_DATA names.
accuracy: setup
	$(BIN)/python -m benchmarks.accuracy

accuracy-entailment: $(MODELS)/.installed
	$(MODELS)/bin/python -m benchmarks.accuracy.entailment

# For one part, or a shorter run: BENCH_FLAGS='--part ingest --size 0.1'.
bench: setup $(PEER)/.installed
	$(BIN)/python -m benchmarks.collector --peer $(PEER)/bin/mlflow $(BENCH_FLAGS)

bench-pages: setup
	$(BIN)/python -m benchmarks.pages $(BENCH_FLAGS)

bench-lake: setup
	$(BIN)/python -m benchmarks.lake $(BENCH_FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what is installed now. Run it after changing a dependency.
constraints:
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

# Pins the frameworks. Add UV_FLAGS=--upgrade to move to their latest releases.
framework-pins: | $(UV)
	for name in $(ENVIRONMENTS); do \
		$(UV) pip compile --quiet --python-version 3.11 --no-header --no-annotate $(UV_FLAGS) \
			pyproject.toml $(LISTS)/$$name.in --output-file $(LISTS)/$$name.txt || exit; \
	done

semconv: setup
	$(BIN)/python scripts/generate_semconv.py

api: setup
	$(BIN)/python -m scripts.api

formats: setup
	OTEL_TRACES_EXPORTER=none $(BIN)/python -m tests.support.frozen $(or $(NAME),$(error give NAME))

recipes: setup
	$(BIN)/python scripts/generate_recipes.py

picture: setup
	$(BIN)/python -m scripts.take_picture

cldr: setup
	$(BIN)/python scripts/generate_cldr.py
