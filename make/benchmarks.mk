.PHONY: perf bench-precision bench-commands bench-throughput bench-overhead bench-build bench-fleet bench-driver bench-report

perf: setup ## Measure the lab's own cost against each target; about an hour on two idle cores
	$(MAKE) --keep-going --jobs=1 bench-commands bench-throughput bench-overhead bench-build

bench-commands: setup ## Time the commands that should feel instant, import a long paste, and parse a log of 1 GB
	$(BIN)/python -m tests.benchmarks.commands $(ARGS)

bench-throughput: setup ## Compare ops/s under the lab with a bare shell (needs root)
	$(BIN)/python -m tests.benchmarks.throughput $(ARGS)

bench-overhead: setup ## Measure the runner, the time outside the steps, and the sharing of loads
	$(BIN)/python -m tests.benchmarks.overhead $(ARGS)

bench-build: setup ## Compare the lab's build with upstream's, and with that of a neighbouring commit
	$(BIN)/python -m tests.benchmarks.build_time $(ARGS)

bench-fleet: setup ## Measure the control node's CPU for each further host (needs root)
	$(BIN)/python -m tests.benchmarks.fleet_control

bench-driver: setup ## Compare the paced driver's reads/s with db_bench's; BUILD=a RocksDB build's folder, or the system's
	$(BIN)/python -m tests.benchmarks.paced_overhead $(if $(BUILD),--rocksdb-prefix "$(BUILD)")

bench-report: setup ## Time a report over 1,000 generated hosts in 10 runs, one of a generated step of 24 hours, and a history of 1,000 runs
	$(BIN)/python -m tests.benchmarks.fleet_report
	$(BIN)/python -m tests.benchmarks.long_step
	$(BIN)/python -m tests.benchmarks.long_history

bench-precision: setup ## Simulate runs with precision=2%: their false verdicts, and the measurements that they save
	$(BIN)/python -m tests.benchmarks.precision $(ARGS)
