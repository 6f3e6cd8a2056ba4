.PHONY: test-fleet bench-fleet

test-fleet: setup ## Run 50 sshd hosts with reboots and cut connections, and mixed kinds of host (needs root)
	$(BIN)/pytest -m slow tests/fleet $(ARGS)

bench-fleet: setup ## Measure the control node's CPU for each further host (needs root)
	$(BIN)/python -m benchmarks.fleet_control
