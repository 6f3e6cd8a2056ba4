extends: _flash-reads
title: Reads of random keys, beside one writer at full speed

flags:
  num: 1073741824
  cache_size: 17179869184
  compression_ratio: 1
  max_bytes_for_level_base: 536870912
  stats_interval: 10000000

steps:
  rocksdb-read:
    flags: {benchmarks: readwhilewriting, num: 134217728, disable_wal: 0, writes_per_second: 0}
    published:
      seconds: 41,400  # 11 h 30 min
      micros_per_op: 9.640
      ops_per_sec: 103,734
    note: >-
      The test reads only the first eighth of the keys, 102 GiB, which fitted in the machine's memory. Each thread reads
      `num` keys, which makes 4.3 billion reads and not the report's 100 million. The report gives no write rate.
  leveldb-load:
    flags: {num: 1073741824, histogram: 1, cache_size: 2147483647, compression_ratio: 1, write_buffer_size: 268435456}
  leveldb-read:
    flags: {benchmarks: readwhilewriting, num: 134217728, histogram: 1, cache_size: 2147483647, compression_ratio: 1}
    published:
      seconds: 73,680  # 20 h 28 min
      ops_per_sec: 58,300  # Derived from the time.
    note: >-
      The published command never sets its threads, and the prose says 32. It asks for a cache of 16 GiB, which LevelDB's
      32-bit flag cannot hold, so this scenario gives the largest value that it can.
