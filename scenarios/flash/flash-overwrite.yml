extends: _flash
title: Overwrite in random order, after a load in key order

# The untimed loads are those of flash-seq.
steps:
  rocksdb-load:
    timed: false
    time_limit: 24h
    flags: {benchmarks: fillseq, use_existing_db: 0}
  rocksdb-overwrite:
    time_limit: 24h
    flags: {benchmarks: overwrite, use_existing_db: 1}
    published:
      seconds: 56,280  # 15 h 38 min
      micros_per_op: 56.295
      ops_per_sec: 17,763
      mb_per_sec: 13.8
      p99_99_us: 11,636.26
  leveldb-load:
    engine: leveldb
    timed: false
    time_limit: 24h
    flags:
      benchmarks: fillseq
      use_existing_db: 0
      num: 1000000000
      threads: 1
      value_size: 800
      compression_ratio: 50
      write_buffer_size: 134217728
      cache_size: 1048576
      bloom_bits: 10
      open_files: 500000
  leveldb-overwrite:
    engine: leveldb
    time_limit: 24h
    flags:
      benchmarks: overwrite
      use_existing_db: 1
      num: 1000000000
      threads: 1
      value_size: 800
      compression_ratio: 50
      write_buffer_size: 268435456
      cache_size: 1048576
      bloom_bits: 10
      open_files: 500000
    note: >-
      The report's first revision gives no figure for this command. A later one says that it was stopped after 662 million
      keys in 116 h, at 1,600 ops/s.
