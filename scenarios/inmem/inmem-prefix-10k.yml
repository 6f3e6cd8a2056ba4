extends: _inmem
title: Lookups among ten keys a prefix, with 10,240 writes/s
flags: {prefix_size: 12, keys_per_prefix: 10}
steps:
  read:
    flags: {writes_per_second: 10240}
    published:
      ops_per_sec: 5,942,413
      micros_per_op: 0.168
      writes_per_sec: 10,000  # "About", says the report.
      cpu_user_share: 99.4%
      cpu_kernel_share: 0.6%
      hit_rate: 100%
      database_bytes: 73e9
