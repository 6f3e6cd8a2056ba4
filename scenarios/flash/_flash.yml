# What the flash scenarios share. The flags are as published, but for the paths, which the lab chooses.
suite: flash
view: flash
source:
  title: Performance Benchmarks (RocksDB wiki, 2013)
  url: https://github.com/facebook/rocksdb/wiki/Performance-Benchmark-2014
  rocksdb: "2.7"
  machine:
    cpu: 2 × Xeon X5650, 2.67 GHz
    cores: 12
    threads: 24
    memory: 144 GiB
    system: kernel 2.6.38.4
    storage: two FusionIO cards in software RAID0, 50–70% full, about 200,000 random 4 KiB reads/s at peak
notes:
  - >-
    The report names RocksDB 2.7 in its last test, and no release of LevelDB; the lab builds 1.23. RocksDB 2.6 is nearer
    in time, but it compresses every flush, so it does not give the published sizes.
  - >-
    Where the report's prose and commands differ, the commands count. Keys are 16 bytes, not 10. The cache is 1 MiB,
    not 1 GB. RocksDB compresses with zlib, not snappy.
  - The report's GB and MB are GiB and MiB. A billion entries of 816 bytes are its 760 GB.
  - compression_ratio=50 gives values that do not compress. RocksDB refuses it from 3.3, where 1.0 means the same.
  - >-
    In flash-random, num_levels=2 with min_level_to_compress=2 compresses nothing. Random keys repeat, so 63% are
    distinct, which makes 481 GB. Its 80 MB/s is that final size over the time of load and compaction together.
  - LevelDB's write buffer is 128 MiB in the sequential load, and 256 MiB in the random load and the overwrite.
  - >-
    The figures are those of the page's first revision. Later ones dropped RocksDB's p99.99 for the overwrite, and changed
    LevelDB's random load to 200 million keys in 20 h. They also changed compression_ratio to 0.5 and removed four flags,
    with no new figures.
  - The prose of the overwrite says that the WAL was on. Its command turns the WAL off.
  - RocksDB runs with its WAL off, which LevelDB cannot. LevelDB cuts open_files to 50,000.

storage:
  data: raid0
memory_share: 18.9%  # 144 GiB of memory for 760 GiB of data

# These are RocksDB's. A LevelDB step lists all of its own.
flags:
  num: 1000000000
  threads: 1
  value_size: 800
  compression_ratio: 50
  compression_type: zlib
  min_level_to_compress: 2
  block_size: 65536
  cache_size: 1048576
  cache_numshardbits: 4
  bloom_bits: 10
  open_files: 500000
  mmap_read: 0
  verify_checksum: 1
  sync: 0
  disable_wal: 1
  disable_data_sync: 0
  write_buffer_size: 134217728
  max_write_buffer_number: 3
  target_file_size_base: 67108864
  max_bytes_for_level_base: 10485760
  num_levels: 6
  level0_file_num_compaction_trigger: 4
  level0_slowdown_writes_trigger: 8
  level0_stop_writes_trigger: 12
  max_background_compactions: 20
  max_grandparent_overlap_factor: 10
  disable_seek_compaction: 1
  delete_obsolete_files_period_micros: 300000000
  statistics: 1
  histogram: 1
  stats_interval: 1000000
  stats_per_interval: 1

sizes:
  quick: {keys: 200k, time_limit: 2m}
