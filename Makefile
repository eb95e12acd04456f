PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench soak clean

demo: .venv/.installed
	$(BIN)/pbmserver demo --out demo-out

test: .venv/.installed
	$(BIN)/pytest -q -n auto

lint: .venv/.linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed
	$(BIN)/python -m tests.bench.adjudicate
	$(BIN)/python -m tests.bench.drawing
	$(BIN)/python -m tests.bench.serving

soak: .venv/.installed
	$(BIN)/python -m tests.bench.soak --kills 200

clean:
	rm -rf .venv .venv-peer demo-out dist

.venv/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pbmserver needs Python 3.11 or later: try make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[test]'
	touch $@

.venv/.linters: .venv/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e '.[lint]'
	touch $@
