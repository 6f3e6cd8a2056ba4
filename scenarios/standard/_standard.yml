# What RocksDB's tools/benchmark.sh passes to every job when nothing is set but DURATION. docs/suites.md is the guide.
suite: standard
source:
  title: RocksDB's tools/benchmark.sh, as of 9.10.0
  url: https://github.com/facebook/rocksdb/blob/v9.10.0/tools/benchmark.sh

storage:
  data: disk
memory_share: 10%

flags:
  num: 8000000000
  key_size: 20
  value_size: 400
  block_size: 8KiB
  cache_size: 16GiB
  cache_numshardbits: 6
  bloom_bits: 10
  compression_type: zstd
  compression_ratio: 0.5
  compression_max_dict_bytes: 0
  memtablerep: skip_list
  write_buffer_size: 128MiB
  max_write_buffer_number: 8
  target_file_size_base: 128MiB
  max_bytes_for_level_base: 1GiB
  max_bytes_for_level_multiplier: 8
  level0_slowdown_writes_trigger: 20
  level0_stop_writes_trigger: 30
  max_background_jobs: 16
  subcompactions: 1
  pin_l0_filter_and_index_blocks_in_cache: 1
  benchmark_write_rate_limit: 0
  verify_checksum: 1
  open_files: -1
  delete_obsolete_files_period_micros: 62914560
  histogram: 1
  statistics: 0
  stats_per_interval: 1
  stats_interval_seconds: 60
  report_interval_seconds: 1

variants:
  compaction:
    leveled:
      flags: &leveled
        compaction_style: 0
        num_levels: 8
        level0_file_num_compaction_trigger: 4
        level_compaction_dynamic_level_bytes: 1
        min_level_to_compress: -1
      # A sequential load moves its files down unchanged, so they must be compressed from the start.
      steps: &compressed_load
        load: {min_level_to_compress: 0}
    universal:
      flags:
        compaction_style: 1
        num_levels: 40
        level0_file_num_compaction_trigger: 8
        universal_compression_size_percent: -1
        universal_min_merge_width: 2
        universal_max_merge_width: 20
        universal_size_ratio: 1
        universal_max_size_amplification_percent: 200
        universal_allow_trivial_move: 0
    blob:
      flags:
        <<: *leveled
        enable_blob_files: 1
        min_blob_size: 0
        blob_file_size: 256MiB
        blob_compression_type: zstd
        blob_file_starting_level: 0
        enable_blob_garbage_collection: 1
        blob_garbage_collection_age_cutoff: 0.25
        blob_garbage_collection_force_threshold: 1
        use_blob_cache: 1
        use_shared_block_and_blob_cache: 1
        blob_cache_size: 16GiB
        blob_cache_numshardbits: 6
        prepopulate_blob_cache: 0
      steps: *compressed_load
  io:
    buffered:
      flags: {bytes_per_sync: 1MiB}
    direct:
      flags:
        bytes_per_sync: 0
        use_direct_reads: 1
        use_direct_io_for_flush_and_compaction: 1
        prepopulate_block_cache: 1

steps:
  # The script's job fillseq_disable_wal.
  load:
    timed: false
    flags:
      benchmarks: fillseq,stats
      use_existing_db: 0
      threads: 1
      sync: 0
      disable_wal: 1
      memtablerep: vector
      allow_concurrent_memtable_write: 0
  run:
    flags: {use_existing_db: 1, threads: 64, duration: 30m}

sizes:
  quick:
    keys: 500k
    duration: 5s
    flags: {stats_interval_seconds: 1}
