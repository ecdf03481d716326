PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint setup constraints

demo: setup
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(BIN)/python -m driver "How do tool-heavy agents differ from chatbots?" \
		--with examples/notes --offline --model extractive --db "$$folder/pkb.db"

test: setup
	$(BIN)/python -m pytest -q -n 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# The demo and the tests download nothing, so the embedding model is fetched here.
setup: $(READY)
	@$(BIN)/python -c "from pkb import settings; from pkb.search import embedding; \
		embedding.load(settings.EMBEDDING_MODEL, download=True)"

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.version_info >= (3, 11) or sys.exit('Quoth needs Python 3.11+.')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	@touch $@

# Needs uv. Resolves for every platform and Python that Quoth supports.
constraints:
	uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt
