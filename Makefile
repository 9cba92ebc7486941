PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo test test-slow test-oldest test-agents lint bench

demo: $(READY)
	$(BIN)/pytest --ww --ww-strict examples

test: $(READY)
	$(BIN)/pytest --ww -q -n auto

test-slow: $(READY)
	$(BIN)/pytest -q -n auto -m slow tests

# The examples, on the lowest release of each library that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv .venv/oldest
	.venv/oldest/bin/pip install --quiet --disable-pip-version-check . \
		$$(sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml)
	.venv/oldest/bin/pytest -q --ww --ww-strict --ww-cov examples

test-agents: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" tests/agents/run-clients.sh

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
