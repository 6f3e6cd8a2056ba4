.PHONY: test-nvme test-sanitizers bench-driver

test-nvme: setup ## Run bench_nvme.yml at a tiny size, from the driver's build to the report in a browser
	$(BIN)/pytest -m slow tests/paced/test_suite.py

test-sanitizers: setup ## Run the paced driver under the address, undefined-behaviour and thread sanitizers
	$(BIN)/pytest -m slow tests/paced/test_sanitizers.py

bench-driver: setup ## Compare the paced driver's reads/s with db_bench's; BUILD=a RocksDB build's folder, or the system's
	$(BIN)/python benchmarks/paced_overhead.py $(if $(BUILD),--rocksdb-prefix "$(BUILD)")
