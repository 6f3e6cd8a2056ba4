---
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.
# `ansible-doc -t role storage` shows what each variable means, and the value that then holds.
rockslab_storage:
rockslab_wipe:
rockslab_storage_journal:
rockslab_storage_fstab:
