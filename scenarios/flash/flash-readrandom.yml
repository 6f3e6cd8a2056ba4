extends: _flash-reads
title: Reads of random keys, with a cache of 1 MiB

steps:
  rocksdb-load:
    flags: {disable_data_sync: 1}
  rocksdb-read:
    flags: {benchmarks: readrandom}
    published:
      seconds: 252,000  # 70 h
      micros_per_op: 8
      ops_per_sec: 126,000
    note: Each of the 32 threads reads `num` keys, so the published test made 32 billion reads.
  leveldb-load:
    flags: {num: 1000000000, cache_size: 1048576, compression_ratio: 50, write_buffer_size: 134217728}
  leveldb-read:
    flags: {benchmarks: readrandom, num: 1000000000, cache_size: 1048576, compression_ratio: 50}
    published:
      seconds: 367,200  # 102 h
      micros_per_op: 12
      ops_per_sec: 83,000
    note: >-
      The report's 83,000 ops/s comes from the rounded 12 µs. Its first figure, 370.829 µs in each of 32 threads, means
      86,300 ops/s. LevelDB verifies no checksums here, and RocksDB does.
