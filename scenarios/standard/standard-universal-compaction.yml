extends: _standard
title: Universal compaction of a random load, with 1 to 16 subcompactions
# The script's compaction_measure_io_stats is left out, since only releases 4.0 to 4.6 have it.
variants:
  compaction:
flags:
  compaction_style: 1
  num_levels: 40
  disable_auto_compactions: 0
  sync: 0
  max_background_jobs:
  max_background_flushes: 4
  max_write_buffer_number: 4
  level0_file_num_compaction_trigger: 8
  level0_slowdown_writes_trigger: 16
  level0_stop_writes_trigger: 20
  universal_compression_size_percent: -1
  universal_min_merge_width: 2
  universal_max_merge_width: 20
  universal_size_ratio: 1
  universal_max_size_amplification_percent: 200
  universal_allow_trivial_move: 0
steps:
  load:
  run:
  fill-1:
    flags:
      <<: &fill
        benchmarks: fillrandom,stats
        use_existing_db: 0
        memtablerep: vector
        allow_concurrent_memtable_write: 0
        disable_wal: 1
        threads: 64
      subcompactions: 1
      max_background_compactions: 16
  compact-1:
    flags: {benchmarks: "compact,stats", use_existing_db: 1, threads: 64, subcompactions: 1, max_background_compactions: 16}
  fill-2:
    flags: {<<: *fill, subcompactions: 2, max_background_compactions: 16}
  compact-2:
    flags: {benchmarks: "compact,stats", use_existing_db: 1, threads: 64, subcompactions: 2, max_background_compactions: 16}
  fill-4:
    flags: {<<: *fill, subcompactions: 4, max_background_compactions: 8}
  compact-4:
    flags: {benchmarks: "compact,stats", use_existing_db: 1, threads: 64, subcompactions: 4, max_background_compactions: 8}
  fill-8:
    flags: {<<: *fill, subcompactions: 8, max_background_compactions: 4}
  compact-8:
    flags: {benchmarks: "compact,stats", use_existing_db: 1, threads: 64, subcompactions: 8, max_background_compactions: 4}
  fill-16:
    flags: {<<: *fill, subcompactions: 16, max_background_compactions: 2}
  compact-16:
    flags: {benchmarks: "compact,stats", use_existing_db: 1, threads: 64, subcompactions: 16, max_background_compactions: 2}
sizes:
  # Each thread writes all the keys.
  quick: {keys: 100k, flags: {threads: 2}}
  fit: {flags: {threads: 2}}
