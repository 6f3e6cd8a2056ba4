.PHONY: test-fio

test-fio: setup ## Precondition a loop device to steady state, and the other slow fio tests (needs root)
	$(BIN)/pytest -m slow tests/fio
