.PHONY: bench-report

bench-report: setup ## Time a report over 1,000 generated hosts in 10 runs (at most 10 s and 1 GB)
	$(BIN)/python -m benchmarks.fleet_report
