extends: _inmem
title: Lookups among ten keys a prefix, with 81,920 writes/s
flags: {prefix_size: 12, keys_per_prefix: 10}
steps:
  read:
    flags: {writes_per_second: 81920}
    published:
      ops_per_sec: 3,979,207
      micros_per_op: 0.251
      writes_per_sec: 67,000  # "About", says the report.
      cpu_user_share: 98.0%
      cpu_kernel_share: 2.0%
      hit_rate: 100%
      database_bytes: 73e9
