# Needs Python 3.11 or later, make and bash. Everything else is fetched on first use.
PYTHON ?= python3
VENV ?= .venv
# More than a small machine has cores: many tests wait.
WORKERS ?= 4
# conda-forge has no 1.27 or 1.28.
OLDEST_KUBERNETES ?= 1.29.4
BUILDER ?= docker
IMAGE ?= sparkwright:$(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' sidecar/sparkwright_sidecar/__init__.py)

DEMO_CHART := dist/demo-chart
DEMO_VALUES := examples/values/all-namespaces.yaml
DEMO_MANIFESTS := examples/jobs/pi-python.yaml examples/schedules/pi.yaml examples/clusters/standalone.yaml

# Tests start hundreds of Python processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

NO_NODE := --ignore tests/e2e --ignore tests/browser --ignore tests/interop --ignore tests/release
NO_CLUSTER := $(NO_NODE) --ignore tests/cluster

BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed

.PHONY: help install demo demo-console quick test slow browser e2e release-check interop interop-neighbours interop-oldest lint format generate bench image e2e-images pin

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1	\2/p' Makefile | expand -t 20

install: $(INSTALLED) ## Make the virtual environment, with pinned versions

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed; set PYTHON")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: $(INSTALLED) ## Render a chart, then show the operator at work in the sandbox
	$(BIN)/sparkwright render -f $(DEMO_VALUES) --format helm -o $(DEMO_CHART)
	$(BIN)/sparkwright sandbox -f $(DEMO_VALUES) $(DEMO_MANIFESTS)

demo-console: $(INSTALLED) ## Show the console in the sandbox, with a simulated day of jobs; takes ARGS
	@$(BIN)/python -m sparkwright.demo $(ARGS)

quick: $(INSTALLED) ## Run the tests that need no other program, in about a minute
	$(BIN)/pytest --quiet --quick $(NO_CLUSTER) --numprocesses auto --maxprocesses $(WORKERS) --dist loadfile $(ARGS)

test: $(INSTALLED) ## Run those, and the tests that need Helm, Spark or an API server
	$(BIN)/pytest $(NO_NODE) -m 'not slow' --numprocesses $(WORKERS) --dist loadfile $(ARGS)

slow: $(INSTALLED) ## Run the long tests: faults at every write, outages, upgrades, whole repositories
	$(BIN)/pytest $(NO_NODE) -m slow --numprocesses $(WORKERS) --dist loadfile $(ARGS)

browser: $(INSTALLED) ## Drive the console in headless Chromium; as root on Debian, installs it
	$(BIN)/pytest tests/browser --numprocesses auto --maxprocesses $(WORKERS) --dist loadfile $(ARGS)

e2e: $(INSTALLED) ## Run real Spark pods; needs root, or E2E_KUBECONFIG
	$(BIN)/pytest tests/e2e $(ARGS)

release-check: $(INSTALLED) ## Run the whole fault matrix, chaos, live parity and a long outage
	$(BIN)/pytest tests/release $(ARGS)

interop: interop-neighbours interop-oldest ## Run both of the next two

interop-neighbours: $(INSTALLED) ## Run beside the real Argo CD, Flux, Kueue and Kubeflow; needs INTEROP_DIR
	$(BIN)/pytest tests/interop --numprocesses $(WORKERS) --dist loadfile $(ARGS)

interop-oldest: $(INSTALLED) ## Run the cluster tests on the oldest Kubernetes that can be fetched
	SPARKWRIGHT_KUBERNETES_VERSION=$(OLDEST_KUBERNETES) \
	  $(BIN)/pytest tests/cluster --numprocesses $(WORKERS) --dist loadfile $(ARGS)

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --quiet tests/project/test_imports.py

format: $(INSTALLED) ## Fix what ruff can fix
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

generate: $(INSTALLED) ## Rebuild the chart, CRDs, schemas, Kubernetes' types, reference pages and snapshots
	$(BIN)/python -m sparkwright.generate
	$(BIN)/pytest --quiet tests/generator/render/test_golden.py --snapshot-update

bench: $(INSTALLED) ## Run the benchmarks
	$(BIN)/python -m bench $(ARGS)

image: ## Build the image; takes BUILDER, IMAGE and BASE_IMAGE
	$(BUILDER) build --file Containerfile $(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE)) --tag $(IMAGE) .

e2e-images: ## Build the images that `make e2e` needs on a cluster of your own
	$(MAKE) image IMAGE=localhost/sparkwright:e2e
	$(BUILDER) build --file tests/e2e/node/spark/Containerfile --tag localhost/spark:e2e tests/e2e/node/spark

pin: ## Move constraints.txt to the newest releases
	$(PYTHON) -m venv --clear dist/pin
	dist/pin/bin/pip install --quiet --editable '.[dev]'
	{ head -n 1 constraints.txt && dist/pin/bin/pip freeze --exclude-editable; } >dist/pin/constraints.txt
	mv dist/pin/constraints.txt constraints.txt
