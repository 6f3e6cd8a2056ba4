---
argument_specs:
  main:
    short_description: Reach a host, find the lab's folders and check for root
    description:
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    options:
      rockslab_cache_dir: {aliases: [cache_dir], type: raw, description: "Where a host keeps its builds"}
      rockslab_state_dir: {aliases: [state_dir], type: raw, description: "Where a host keeps runs until they are collected"}
      rockslab_price: {aliases: [price], type: raw, description: "What the host costs, for throughput per unit of price"}
      rockslab_lock_name: {aliases: [lock_name], type: raw, default: "rockslab", description: "The name of the host's lock"}
      rockslab_data_dir: {aliases: [data_dir], type: raw, description: "A folder for the data"}
      rockslab_wal_dir: {aliases: [wal_dir], type: raw, description: "A folder for the WAL"}
      rockslab_hang_limit: {aliases: [hang_limit], type: raw, default: "15m", description: "How long a step may do nothing before it is killed"}
      rockslab_reconnect_limit: {aliases: [reconnect_limit], type: raw, default: "10m", description: "How long to keep trying a host whose connection dropped"}
      rockslab_command_prefix: {aliases: [command_prefix], type: raw, description: "Words in front of each step's command, such as numactl --cpunodebind=0"}
