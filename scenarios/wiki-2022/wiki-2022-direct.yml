extends: wiki-2022
title: The wiki's jobs of 2022, with direct I/O
flags:
  use_direct_reads: 1
  use_direct_io_for_flush_and_compaction: 1
steps:
  bulkload:
    published: {ops_per_sec: 1021386, mb_per_sec: 409.1, p50_us: 0.5, p99_us: 2, p99_99_us: 32, stall_seconds: 41.215}
  compact:
    published: {total_seconds: 3976, database_bytes: 103838183424}
