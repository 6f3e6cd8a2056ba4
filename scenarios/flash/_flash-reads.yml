# What tests 4 and 5 share: small blocks without compression, and a sequential load that is not timed.
extends: _flash
view: db_bench

flags:
  block_size: 4096
  cache_numshardbits: 6
  compression_type: none

steps:
  rocksdb-load:
    timed: false
    flags: {benchmarks: fillseq, use_existing_db: 0}
  rocksdb-read:
    flags: {use_existing_db: 1, threads: 32}
  leveldb-load:
    engine: leveldb
    timed: false
    flags: {benchmarks: fillseq, use_existing_db: 0, threads: 1, value_size: 800, bloom_bits: 10, open_files: 500000}
  leveldb-read:
    engine: leveldb
    flags:
      use_existing_db: 1
      threads: 32
      value_size: 800
      bloom_bits: 10
      open_files: 500000
      write_buffer_size: 268435456

sizes:
  # As published, each of the 32 threads would read as many keys as there are.
  quick:
    steps: {rocksdb-read: {reads: 5k}, leveldb-read: {reads: 5k}}
