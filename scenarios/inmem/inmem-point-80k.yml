extends: _inmem
title: Point lookups, with 81,920 writes/s
flags: {prefix_size: 20, keys_per_prefix: 0}
steps:
  read:
    flags: {writes_per_second: 81920}
    published:
      ops_per_sec: 4,553,529
      micros_per_op: 0.220
      writes_per_sec: 52,000  # "About", says the report.
      cpu_user_share: 98.4%
      cpu_kernel_share: 1.6%
      hit_rate: 100%
      database_bytes: 73e9
