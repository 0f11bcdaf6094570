PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo models test lint postgres test-postgres test-hosts test-windows faults

demo: .venv/runnable
	@$(BIN)/python demo/run.py

# The tests that need a model skip without it, so CI runs this first.
models: .venv/installed
	$(BIN)/python scripts/require_models.py

test: .venv/installed
	$(BIN)/pytest -q -n auto

# Other systems differ only in the standard library, and leaving out the rest is much quicker.
# An alias of another library's type then needs the annotation `TypeAlias`.
check_for = $(BIN)/mypy --platform $(1) --cache-dir .mypy_cache/$(1) \
	--config-file= --no-site-packages --ignore-missing-imports src

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(call check_for,win32)
	$(call check_for,darwin)
	$(BIN)/lint-imports

postgres:
	@scripts/postgres start

test-postgres: .venv/installed
	url=$$(scripts/postgres start) && CITEMEM_TEST_DATABASE_URL=$$url $(BIN)/pytest -q -n auto

faults: .venv/installed
	CITEMEM_TEST_FAULTS=long $(BIN)/pytest -q -s tests/faults

test-hosts: .venv/installed
	PYTHON="$(CURDIR)/$(BIN)/python" tests/hosts/run

test-windows: .venv/installed
	scripts/test-windows

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q src
	touch $@ .venv/runnable

# The demo needs none of the tools for development, which take long to install.
.venv/runnable: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable .
	touch $@
