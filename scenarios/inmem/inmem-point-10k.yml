extends: _inmem
title: Point lookups, with 10,240 writes/s
flags: {prefix_size: 20, keys_per_prefix: 0}
steps:
  read:
    flags: {writes_per_second: 10240}
    published:
      ops_per_sec: 7,054,002
      micros_per_op: 0.142
      writes_per_sec: 10,000  # "About", says the report.
      cpu_user_share: 99.5%
      cpu_kernel_share: 0.5%
      hit_rate: 100%
      database_bytes: 73e9
