---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.

# Volumes by name.
rockslab_storage:

# The serials or paths of named drives that may be erased once; `false` overrules the inventory. For a teardown, the
# volumes to erase although they hold files that the lab did not make.
rockslab_wipe:

# The file on the host in which the lab remembers its volumes. Default: `/var/lib/rockslab/storage.json`.
rockslab_storage_journal:

# The host's fstab. Default: `/etc/fstab`.
rockslab_storage_fstab:
