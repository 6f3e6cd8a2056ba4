# What YCSB's core workloads share.
suite: ycsb
engine: paced
source:
  title: The core workloads of the Yahoo! Cloud Serving Benchmark (YCSB), with its RocksDB binding
  url: https://github.com/brianfrankcooper/YCSB/tree/master/workloads
notes:
  - YCSB publishes no results, and its 1,000 records are a placeholder. The keys, threads and duration are the lab's.
  - >-
    The options are those of YCSB's RocksDB binding, which has no Bloom filter and RocksDB's small default cache. The
    binding allows two background jobs for each CPU; here there are always 16.

storage:
  data: disk
memory_share: 10%

flags:
  keys: 100,000,000
  threads: 16
  duration: 600
  key_format: ycsb
  # Ten fields of 100 bytes. The binding stores each with its name of 6 bytes and two lengths of 4.
  value_size: 1140
  # What YCSB calls zipfian.
  distribution: scrambled
  # What OptimizeLevelStyleCompaction() sets, and the size of the default cache up to release 8.1.
  options: >-
    write_buffer_size=134217728;
    min_write_buffer_number_to_merge=2;
    max_write_buffer_number=6;
    level0_file_num_compaction_trigger=2;
    target_file_size_base=67108864;
    max_bytes_for_level_base=536870912;
    compression_per_level=kNoCompression:kNoCompression:kLZ4Compression;
    max_background_jobs=16;
    block_based_table_factory={block_cache=8388608}

steps:
  workload: {}

sizes:
  quick: {keys: 250k, duration: 10s}
