BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
# pip would also compile Ansible's thousands of collections, which takes a minute.
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x 'ansible_collections|ansible_test|/tests?/' .venv/lib rockslab || true
# Ansible refuses to start in a locale that is not UTF-8.
export LC_ALL := C.UTF-8
export PATH := $(CURDIR)/$(BIN):$(PATH)

.DEFAULT_GOAL := help
.PHONY: help bench test test-slow test-all perf bench-throughput guest lint format setup constraints clean

help: ## List the targets
	@grep '^[a-z-]*:.*## ' Makefile | sed 's/:.*## /\t/' | expand -t 18

bench: .venv/installed ## Run the in-memory benchmark on this machine; ARGS goes to ansible-playbook
	$(BIN)/ansible-playbook bench_inmem.yml $(ARGS)

test: export ROCKSLAB_ENTRY_POINTS := $(CURDIR)/.venv/entry-points.log
test: ## Run the linters and the quick tests
	@mkdir -p .venv; : >"$$ROCKSLAB_ENTRY_POINTS"
	@$(MAKE) --no-print-directory --jobs 2 --output-sync lint storage-tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/storage
	$(BIN)/python -m tests.entry_points

test-slow: setup ## Run the slow tests that CI runs too: long runs, faults, roles, pages, the manual, and the wheel with the newest Ansible
	@$(MAKE) --no-print-directory --jobs 2 --output-sync --keep-going slow-tests-first-half slow-tests-second-half

test-all: setup guest-packages ## Run every test, in some hours; ONLY=tests/guest runs one folder or file, and ARGS goes to pytest
	$(BIN)/pytest -m '' $(ONLY) $(ARGS)

perf: setup ## Measure the lab's own cost, in over an hour; ONLY=overhead runs one module of tests/benchmarks
	@status=0; for name in $(or $(ONLY),commands throughput overhead build_time); do \
		$(BIN)/python -m tests.benchmarks.$$name $(ARGS) || status=1; done; exit $$status

bench-throughput: setup ## Compare ops/s under the lab with a bare shell (needs root); ARGS=--instances=4 runs several
	$(BIN)/python -m tests.benchmarks.throughput $(ARGS)

guest: setup guest-packages ## Start a virtual machine with emulated drives; DO=shell logs in, and DO=down deletes it
	@$(BIN)/python tests/guest/machine.py $(or $(DO),up)

lint: setup ## Run ruff, mypy, ansible-lint and shellcheck
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/ansible-lint --offline
	@if command -v shellcheck >/dev/null; then set -x; shellcheck .ci/run $$(find make templates tests -name '*.sh'); \
	else echo 'shellcheck is not installed, so the scripts were not checked'; fi

format: setup ## Format the Python code, and write the files that come from the variables' declarations
	$(BIN)/python -m rockslab.cli.reference
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

setup: .venv/installed-dev test-packages ## Install the lab, the linters and the system packages that the tests use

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

.PHONY: storage-tests slow-tests-first-half slow-tests-second-half test-packages guest-packages
# No other test runs beside these: its mount namespace would keep their loop devices in use.
storage-tests: setup
	$(BIN)/pytest tests/storage

# These take as long as all other slow tests together.
FIRST_HALF := tests/test_manual.py tests/install tests/rules tests/db_bench tests/flash tests/pages tests/method tests/production/test_planted_faults.py
# A test that hangs ends the run, and shows where it waits.
SLOW_TESTS := $(BIN)/pytest -m 'slow and not nightly' -o faulthandler_timeout=900 -o faulthandler_exit_on_timeout=true
slow-tests-first-half:
	$(SLOW_TESTS) $(FIRST_HALF)

slow-tests-second-half:
	$(SLOW_TESTS) $(addprefix --ignore ,$(FIRST_HALF))

test-packages: | $(BIN)/pip
	@make/install-packages.sh $$(cat tests/packages/*.txt | grep -v '^#')

guest-packages:
	@make/install-packages.sh $$(cat tests/guest/host-packages.txt)
