extends: _flash
title: Load in key order

steps:
  rocksdb-load:
    time_limit: 24h
    flags: {benchmarks: fillseq, use_existing_db: 0}
    published:
      seconds: 2,160  # 36 min
      mb_per_sec: 370
      database_bytes: 816,043,786,240  # 760 GiB
  leveldb-load:
    engine: leveldb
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
    published:
      seconds: 5,460  # 91 min
      mb_per_sec: 146
      database_bytes: 816,043,786,240
