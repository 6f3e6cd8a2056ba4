---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.

# An existing folder for the database. The lab creates a subfolder there, and deletes only that subfolder.
rockslab_data_dir:

# An existing folder for the WAL. It needs a scenario that keeps its WAL apart from its data.
rockslab_wal_dir:

# Where builds are kept. It is safe to delete, and follows `XDG_CACHE_HOME`. Default: `~/.cache/rockslab`.
rockslab_cache_dir:

# Holds the runs that have not been collected yet, and `scratch/`. It follows `XDG_STATE_HOME`. With a home on the
# network, it is `/var/tmp/rockslab-UID`. Default: `~/.local/state/rockslab`.
rockslab_state_dir:

# What the host costs, for `rockslab compare`.
rockslab_price:

# The rated writes of each drive under the data, such as `7000TB` or `1 DWPD`.
rockslab_endurance:

# Words in front of each step's command, such as `numactl --cpunodebind=0`. No shell reads them. They are recorded with
# the result.
rockslab_command_prefix:

# A step that uses no CPU and prints nothing for this long is killed. Default: `15m`.
rockslab_hang_limit:

# How long to keep trying a host whose connection dropped. The run continues on the host in any case. Default: `10m`.
rockslab_reconnect_limit:

# Runs with the same name exclude each other on a host. Only tests should change it. Default: `rockslab`.
rockslab_lock_name:
