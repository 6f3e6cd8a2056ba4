---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  provision:
    short_description: Make and mount the volumes that the inventory names
    description:
      - The role's main tasks include this where C(storage) is set. They have no entry of their own, because checking
        one would cost every other host a task.
    options:
      rockslab_storage:
        type: raw
        aliases:
          - storage
        description:
          - Volumes by name.
      rockslab_wipe:
        type: raw
        aliases:
          - wipe
        description:
          - The serials or paths of named drives that may be erased once; C(false) overrules the inventory. For
            a teardown, the volumes to erase although they hold files that the lab did not make.
      rockslab_storage_journal:
        type: path
        aliases:
          - storage_journal
        description:
          - The file on the host in which the lab remembers its volumes.
          - 'Default: C(/var/lib/rockslab/storage.json).'
      rockslab_storage_fstab:
        type: path
        aliases:
          - storage_fstab
        description:
          - The host's fstab.
          - 'Default: C(/etc/fstab).'
  teardown:
    short_description: Undo all that the host's journal lists
    options:
      rockslab_wipe:
        type: raw
        aliases:
          - wipe
        description:
          - The serials or paths of named drives that may be erased once; C(false) overrules the inventory. For
            a teardown, the volumes to erase although they hold files that the lab did not make.
      rockslab_storage_journal:
        type: path
        aliases:
          - storage_journal
        description:
          - The file on the host in which the lab remembers its volumes.
          - 'Default: C(/var/lib/rockslab/storage.json).'
      rockslab_storage_fstab:
        type: path
        aliases:
          - storage_fstab
        description:
          - The host's fstab.
          - 'Default: C(/etc/fstab).'
  list:
    short_description: List the host's drives, and print inventory lines for the free ones
    options: {}
