# benchmark.sh as the wiki ran it: the jobs in turn, on one database.
extends: standard-bulkload
suite: wiki-2022
title: The wiki's jobs of 2022, with buffered I/O
source:
  title: Performance Benchmarks (RocksDB wiki, 2022)
  url: https://github.com/facebook/rocksdb/wiki/Performance-Benchmarks
  rocksdb: 7.2.2
  machine:
    cpu: AWS m5d.2xlarge
    threads: 8
    memory: 32 GiB
    system: Amazon Linux 2, kernel 4.14.177
    storage: one NVMe drive of 300 GB with XFS, 117,000 random 4 KiB reads/s
notes:
  - The order of the jobs comes from a script that follows the page, not from the page itself.
  - >-
    Figures were found only for the bulk load, in mirrors of the page that had lost the borders of its table. The
    percentiles from p99 on are a best reading of their digits.
  - The published ops/s covers the load alone, so the published time must include the compaction.

storage:
  data: nvme
memory_share: 9.1%  # 32 GiB of memory for 378 GB of data
variants:
  compaction:
    universal:
    blob:
  io:

flags:
  num: 900000000
  cache_size: 6442450944
  bytes_per_sync: 1MiB

steps:
  bulkload:
    published: {ops_per_sec: 1003732, mb_per_sec: 402.0, p50_us: 0.5, p99_us: 2, p99_99_us: 22, stall_seconds: 52.558}
  compact:
    published: {total_seconds: 4021, database_bytes: 103840161792}
  readrandom:
    flags:
      <<: &timed {use_existing_db: 1, threads: 64, duration: 5400}
      benchmarks: readrandom,stats
  multireadrandom:
    flags: {<<: *timed, benchmarks: "multireadrandom,stats", batch_size: 10, multiread_batched: 1}
  fwdrange:
    flags: {<<: *timed, benchmarks: "seekrandom,stats", seek_nexts: 10, reverse_iterator: 0}
  revrange:
    flags: {<<: *timed, benchmarks: "seekrandom,stats", seek_nexts: 10, reverse_iterator: 1}
  overwrite:
    flags:
      <<: [*timed, &synced {sync: 1, merge_operator: put}]
      benchmarks: overwrite,stats
  readwhilewriting:
    flags:
      <<: [*timed, *synced, &paced {benchmark_write_rate_limit: 2MiB}]
      benchmarks: readwhilewriting,stats
  fwdrangewhilewriting:
    flags:
      <<: [*timed, *synced, *paced, &scanning {benchmarks: "seekrandomwhilewriting,stats", seek_nexts: 10}]
      reverse_iterator: 0
  revrangewhilewriting:
    flags: {<<: [*timed, *synced, *paced, *scanning], reverse_iterator: 1}
