---
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.
# `ansible-doc -t role login` shows what each variable means, and the value that then holds.
rockslab_cache_dir:
rockslab_state_dir:
rockslab_price:
rockslab_lock_name:
rockslab_data_dir:
rockslab_wal_dir:
rockslab_hang_limit:
rockslab_reconnect_limit:
rockslab_command_prefix:
