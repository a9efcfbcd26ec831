PYTHON ?= python3
BIN := .venv/bin
UV_VERSION := 0.14.0

.PHONY: setup twin demo up test test-browser test-install soak fuzz retrain test-train lint bench neo4j neo4j-stop servers servers-stop pictures lock

setup: .venv/installed twin

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv==$(UV_VERSION)

# Bytecode and numba kernels are compiled here, so that no command pays for them.
.venv/installed: $(BIN)/uv requirements.lock pyproject.toml
	$(BIN)/uv pip install --quiet --python .venv --compile-bytecode -r requirements.lock -e .
	$(BIN)/python -m compileall -q sage_*
	$(BIN)/sage prepare
	@touch $@

TWIN := sage_app/twin
TWIN_SOURCES := $(shell find $(TWIN) \( -name node_modules -o -name dist -o -name schema.d.ts \) -prune -o -type f -print)

# All else works without the twin, so neither a missing nor a failing Node stops the install.
twin:
	@command -v npm >/dev/null && $(MAKE) --silent $(TWIN)/dist/index.html \
		|| echo "The twin is not built: it needs Node 20.19 or later. Then run: make twin" >&2

$(TWIN)/node_modules/.package-lock.json: $(TWIN)/package-lock.json
	cd $(TWIN) && npm ci --no-audit --no-fund --loglevel error

$(TWIN)/dist/index.html: $(TWIN)/node_modules/.package-lock.json $(TWIN_SOURCES)
	cd $(TWIN) && npm run --silent build

demo: setup
	@$(BIN)/sage demo

up: setup
	$(BIN)/sage up

test: setup
	$(BIN)/pytest -n 2 --dist loadfile --ignore tests/browser --ignore tests/install

test-browser: setup $(TWIN)/dist/index.html
	$(BIN)/pytest tests/browser

test-install: setup
	$(BIN)/pytest -n 2 tests/install

soak: setup
	@[ -n "$$SAGE_TEST_SERVERS" ] || deploy/servers/install
	SAGE_SOAK=1 SAGE_TEST_SERVERS="$${SAGE_TEST_SERVERS:-.servers/programs}" \
		$(BIN)/pytest tests/soak tests/cluster/test_workers.py

fuzz: setup
	$(BIN)/python -m tests.fuzz

# torch is large, so it has an environment of its own.
.venv-train/installed: $(BIN)/uv requirements.lock requirements-train.lock pyproject.toml
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python .venv-train
	$(BIN)/uv pip install --quiet --python .venv-train -r requirements.lock -r requirements-train.lock -e .
	@touch $@

retrain: .venv-train/installed
	.venv-train/bin/sage train-surrogate

test-train: .venv-train/installed
	.venv-train/bin/pytest tests/surrogate/training/test_training.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: setup
	@[ -n "$$SAGE_TEST_SERVERS" ] || deploy/servers/install
	$(BIN)/python -m benchmarks

neo4j:
	deploy/neo4j/start

neo4j-stop:
	deploy/neo4j/stop

servers:
	deploy/servers/start

servers-stop:
	deploy/servers/stop

pictures: setup $(TWIN)/dist/index.html
	$(BIN)/python -m tests.browser.pictures

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --extra cluster --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock
	$(BIN)/uv pip compile pyproject.toml --extra train -c requirements.lock --universal --python-version 3.11 \
		--no-header --no-annotate --quiet | grep -vxFf requirements.lock > requirements-train.lock
