BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
# pip would also compile Ansible's thousands of collections, which takes a minute.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x 'ansible_collections|ansible_test|/tests?/' .venv/lib rockslab || true
# Ansible refuses to start in a locale that is not UTF-8.
export LC_ALL := C.UTF-8
export PATH := $(CURDIR)/$(BIN):$(PATH)

.DEFAULT_GOAL := help
.PHONY: help bench test lint format setup constraints clean

help: ## List the targets
	@grep -h '^[a-z-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 18

bench: .venv/installed ## Run the in-memory benchmark on this machine; ARGS goes to ansible-playbook
	$(BIN)/ansible-playbook bench_inmem.yml $(ARGS)

# The storage tests run alone: another test's mount namespace would keep their loop devices in use.
test: setup lint ## Run the linters and the tests
	$(BIN)/pytest tests/storage
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/storage

lint: setup ## Run ruff, mypy, ansible-lint and shellcheck
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint --offline
	@if command -v shellcheck >/dev/null; then set -x; shellcheck .ci/run $$(find make templates tests -name '*.sh'); \
	else echo 'shellcheck is not installed, so the scripts were not checked'; fi

format: setup ## Format the Python code
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

setup: .venv/installed-dev ## Install the lab, the linters and the system packages that the tests use
	@make/install-packages.sh $$(cat tests/packages/*.txt | grep -v '^#')

constraints: ## Pin the newest versions of the Python dependencies that the oldest Python can take
	make/venv.sh .venv/newest
	.venv/newest/bin/pip install --quiet --no-compile --python-version 3.11.0 --only-binary :all: --target .venv/newest/all '.[dev]'
	{ head -n 1 constraints.txt; .venv/newest/bin/pip freeze --path .venv/newest/all --exclude rockslab; } > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt
	rm -r .venv/newest

clean: ## Remove .venv; results and cached builds stay
	rm -rf .venv

$(BIN)/pip:
	make/venv.sh .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	@$(COMPILE)
	@touch .venv/installed $@

include make/*.mk
