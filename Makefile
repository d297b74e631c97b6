PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTRAS ?= heic wsq dask

.PHONY: run quick test lint docs bench samples

run: $(VENV)/.run
	$(BIN)/lsp app $(ARGS)

quick: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --ignore tests/ui --ignore tests/browser \
		--ignore tests/release -m 'not slow and not real_data' --quiet $(ARGS)

test: $(VENV)/.dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

docs: $(VENV)/.dev
	$(BIN)/mkdocs build
	@echo "The manual is at build/manual/index.html"

bench: $(VENV)/.dev
	$(BIN)/python -m benchmarks $(ARGS)

samples: $(VENV)/.run
	$(BIN)/lsp samples --out assets/samples --overwrite

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --prefer-binary -r requirements.txt || { \
		echo "If a package had no wheel, remove $(VENV) and choose a Python from docs/index.md."; \
		exit 1; }
	@for extra in $(EXTRAS); do \
		$(BIN)/python -m pip install --quiet --only-binary :all: -e ".[$$extra]" 2>/dev/null \
			|| echo "The $$extra extra is left out: no wheel of it could be installed here."; \
	done
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --prefer-binary -e '.[dev]'
	touch $@ $(VENV)/.run
