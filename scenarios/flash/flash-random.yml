extends: _flash
title: Load in random order, then one compaction

# Everything goes into level 0, from a memtable that is sorted only when it is flushed.
flags:
  memtablerep: vector
  disable_auto_compactions: 1
  disable_data_sync: 1
  write_buffer_size: 268435456
  max_write_buffer_number: 30
  target_file_size_base: 1073741824
  num_levels: 2
  level0_file_num_compaction_trigger: 10000000
  level0_slowdown_writes_trigger: 10000000
  level0_stop_writes_trigger: 10000000
  source_compaction_factor: 10000000

steps:
  rocksdb-load:
    time_limit: 24h
    flags: {benchmarks: fillrandom, use_existing_db: 0}
  rocksdb-compact:
    flags: {benchmarks: compact, use_existing_db: 1}
    published:
      total_seconds: 6,180  # 103 min
      total_mb_per_sec: 80
      database_bytes: 516,844,371,968  # du -k gave 504730832
  leveldb-load:
    engine: leveldb
    time_limit: 24h
    flags:
      benchmarks: fillrandom
      use_existing_db: 0
      num: 1000000000
      threads: 1
      value_size: 800
      compression_ratio: 50
      write_buffer_size: 268435456
      cache_size: 1048576
      bloom_bits: 10
      open_files: 500000
    published:
      operations_done: 2,000,000
      seconds_to_limit: 86,400
    note: The published load was given up after 24 hours.
