.PHONY: bench-sampler

bench-sampler: setup ## Measure the share of a core that the runner uses during a step
	$(BIN)/python benchmarks/sampler_cost.py
