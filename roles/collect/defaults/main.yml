---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.

# The runs that the playbooks `collect` and `stop` act on. Default: all.
rockslab_run:

# Stop the work before collecting it, as the playbook `stop` does. Default: `no`.
rockslab_collect_stop:
