.PHONY: test-sanitizers bench-driver

test-sanitizers: setup ## Run the paced driver under the address, undefined-behaviour and thread sanitizers
	$(BIN)/pytest -m slow tests/paced/test_sanitizers.py

bench-driver: setup ## Compare the paced driver's reads/s with db_bench's; BUILD=a RocksDB build's folder, or the system's
	$(BIN)/python benchmarks/paced_overhead.py $(if $(BUILD),--rocksdb-prefix "$(BUILD)")
