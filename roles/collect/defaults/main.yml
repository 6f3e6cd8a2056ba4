---
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.
# `ansible-doc -t role collect` shows what each variable means, and the value that then holds.
rockslab_run:
rockslab_collect_stop:
