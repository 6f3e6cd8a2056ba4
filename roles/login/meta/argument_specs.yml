---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Reach a host, find the lab's folders and check for root
    description:
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    options:
      rockslab_data_dir:
        type: path
        aliases:
          - data_dir
        description:
          - An existing folder for the database. The lab creates a subfolder there, and deletes only that subfolder.
      rockslab_wal_dir:
        type: path
        aliases:
          - wal_dir
        description:
          - An existing folder for the WAL.
          - It needs a scenario that keeps its WAL apart from its data.
      rockslab_cache_dir:
        type: path
        aliases:
          - cache_dir
        description:
          - Where builds are kept. It is safe to delete, and follows C(XDG_CACHE_HOME).
          - 'Default: C(~/.cache/rockslab).'
      rockslab_state_dir:
        type: path
        aliases:
          - state_dir
        description:
          - Holds the runs that have not been collected yet, and C(scratch/). It follows C(XDG_STATE_HOME). With
            a home on the network, it is C(/var/tmp/rockslab-UID).
          - 'Default: C(~/.local/state/rockslab).'
      rockslab_price:
        type: str
        aliases:
          - price
        description:
          - What the host costs, for C(rockslab compare).
      rockslab_endurance:
        type: str
        aliases:
          - endurance
        description:
          - The rated writes of each drive under the data, such as C(7000TB) or C(1 DWPD).
      rockslab_command_prefix:
        type: list
        elements: str
        aliases:
          - command_prefix
        description:
          - Words in front of each step's command, such as C(numactl --cpunodebind=0). No shell reads them. They
            are recorded with the result.
      rockslab_hang_limit:
        type: str
        aliases:
          - hang_limit
        description:
          - A step that uses no CPU and prints nothing for this long is killed.
          - 'Default: C(15m).'
      rockslab_reconnect_limit:
        type: str
        aliases:
          - reconnect_limit
        description:
          - How long to keep trying a host whose connection dropped. The run continues on the host in any case.
          - 'Default: C(10m).'
      rockslab_lock_name:
        type: str
        aliases:
          - lock_name
        description:
          - Runs with the same name exclude each other on a host. Only tests should change it.
          - 'Default: C(rockslab).'
