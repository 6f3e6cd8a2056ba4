.PHONY: test-manual test-rules test-build test-faults test-install test-standard test-bisect test-fio test-fleet test-nvme test-ycsb test-sanitizers test-limiters test-roles test-pages test-statistics

test-build: setup ## Build RocksDB 7.8.3 and 9.10.0 from source, and run the in-memory suite on both
	$(BIN)/pytest -m slow tests/build $(ARGS)

test-faults: setup ## Kill, starve and confuse real runs, and check that the next one works (needs root)
	$(BIN)/pytest -m slow tests/faults $(ARGS)

test-install: setup ## Install from a wheel and from git, with the oldest and the newest Ansible
	$(BIN)/pytest -m slow tests/install $(ARGS)

test-manual: setup ## Run the commands in the README and the manual
	$(BIN)/pytest -m slow tests/test_manual.py $(ARGS)

test-roles: setup ## Use the roles from other playbooks, with serial, the free strategy and several runs
	$(BIN)/pytest -m slow tests/roles $(ARGS)

test-standard: setup ## Run every workload of the standard suite on a release build, and the slow db_bench tests
	$(BIN)/pytest -m slow tests/standard tests/db_bench $(ARGS)

test-bisect: setup ## Find a slowdown planted in a history of RocksDB, with real builds, and profile it
	$(BIN)/pytest -m slow tests/bisection tests/profiles $(ARGS)

test-fio: setup ## Precondition a loop device to steady state, and the other slow fio tests (needs root)
	$(BIN)/pytest -m slow tests/fio

test-fleet: setup ## Run 50 sshd hosts with reboots and cut connections, and mixed kinds of host (needs root)
	$(BIN)/pytest -m slow tests/fleet $(ARGS)

test-nvme: setup ## Run bench_nvme.yml at a tiny size, from the driver's build to the report in a browser
	$(BIN)/pytest -m slow tests/paced/test_suite.py

test-ycsb: setup ## Run bench_ycsb.yml at a tiny size, with a load curve, and open the report in a browser
	$(BIN)/pytest -m slow tests/paced/test_ycsb_suite.py

test-sanitizers: setup ## Run the paced driver under the address, undefined-behaviour and thread sanitizers
	$(BIN)/pytest -m slow tests/paced/test_sanitizers.py

test-limiters: setup ## Plant each limiter in real runs, and check that the lab names it (needs root and an idle machine)
	$(BIN)/pytest -m slow tests/diagnosis $(ARGS)

test-rules: setup ## Run precision, budget, duration=auto and threads=best for real, also detached and resumed
	$(BIN)/pytest -m slow tests/rules $(ARGS)

test-pages: setup ## Open the page of each kind of run in a browser; PICTURES=DIR saves pictures (needs root)
	$(BIN)/pytest -m slow tests/pages $(ARGS)

test-statistics: setup ## Print the simulated error rates of compare and history, and follow nine real nightly runs
	$(BIN)/pytest -s -m '' tests/comparison/test_simulation.py tests/history $(ARGS)
	$(BIN)/python -m tests.history.simulation
