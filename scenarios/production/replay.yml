suite: production
title: A recorded trace, replayed as fast as possible
flags:
  num: 1M
steps:
  load:
    timed: false
    flags: {benchmarks: fillseq, use_existing_db: 0}
  replay:
    flags:
      benchmarks: replay
      use_existing_db: 1
      trace_replay_fast_forward: 1000000
      # db_bench prints no hit count for a replay, so the lab reads RocksDB's statistics. They cost 5 to 10%.
      statistics: 1
