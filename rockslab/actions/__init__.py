"""What the playbooks do, one module for each task of the `rockslab` action: `run(task)` returns its result."""
