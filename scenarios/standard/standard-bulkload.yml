extends: _standard
title: A load in random order, then one compaction
steps:
  load:
  run:
  bulkload:
    flags:
      benchmarks: fillrandom,stats
      use_existing_db: 0
      threads: 1
      sync: 0
      disable_wal: 1
      disable_auto_compactions: 1
      memtablerep: vector
      allow_concurrent_memtable_write: 0
      level0_file_num_compaction_trigger: 10485760
      level0_slowdown_writes_trigger: 10485760
      level0_stop_writes_trigger: 10485760
  compact:
    flags:
      benchmarks: compact,stats
      use_existing_db: 1
      threads: 1
      sync: 0
      disable_auto_compactions: 1
