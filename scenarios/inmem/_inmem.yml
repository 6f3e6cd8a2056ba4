# What the in-memory scenarios share. The flags are as published, but for the paths, which the lab chooses.
suite: inmem
source:
  title: RocksDB In Memory Workload Performance Benchmarks (RocksDB wiki, 2014)
  url: https://github.com/facebook/rocksdb/wiki/RocksDB-In-Memory-Workload-Performance-Benchmarks
  rocksdb: c90d446ee7b87682b1e0ec7e0c778d25a90c6294
  machine:
    cpu: 2 × Xeon E5-2660, 2.2 GHz, 20 MB cache
    cores: 16
    threads: 32
    memory: 144 GiB
    system: CentOS 6.3, kernel 3.2.51
    storage: data on tmpfs (about 73 GB), WAL on a spinning disk
notes:
  - The report's "prefix range" tests time point lookups. Only inmem-prefix-seek scans, and it has no published figure.
  - µs/op is wall time over all operations, as the report gives it. From release 6.0 db_bench prints thread time instead.

storage:
  data: tmpfs
  wal: spinning

flags:
  num_levels: 6
  key_size: 20
  value_size: 100
  cache_size: 17179869184  # Unused with PlainTable, so it takes no memory.
  cache_numshardbits: 6
  compression_type: none
  compression_ratio: 1
  min_level_to_compress: -1
  disable_seek_compaction: 1
  hard_rate_limit: 2
  write_buffer_size: 134217728
  max_write_buffer_number: 2
  level0_file_num_compaction_trigger: 8
  target_file_size_base: 134217728
  max_bytes_for_level_base: 1073741824
  disable_wal: 0
  sync: 0
  disable_data_sync: 1
  verify_checksum: 1
  delete_obsolete_files_period_micros: 314572800
  max_grandparent_overlap_factor: 10
  max_background_compactions: 4
  max_background_flushes: 0
  level0_slowdown_writes_trigger: 16
  level0_stop_writes_trigger: 24
  statistics: 0
  stats_per_interval: 0
  stats_interval: 1048576
  histogram: 0
  use_plain_table: 1
  open_files: -1
  mmap_read: 1
  mmap_write: 0
  memtablerep: prefix_hash
  bloom_bits: 10
  bloom_locality: 1
  perf_level: 0
  num: 524288000

steps:
  load:
    timed: false
    flags: {benchmarks: filluniquerandom, use_existing_db: 0, threads: 1}
  read:
    flags: {benchmarks: readwhilewriting, use_existing_db: 1, threads: 32, duration: 7200}

sizes:
  quick: {keys: 1M, duration: 10s}
