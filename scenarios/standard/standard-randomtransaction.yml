# The script passes none of its usual flags to this job, so the scenario does not extend _standard.
suite: standard
title: Transactions over five sets of keys, on a new database
source:
  title: RocksDB's tools/benchmark.sh, as of 9.10.0
  url: https://github.com/facebook/rocksdb/blob/v9.10.0/tools/benchmark.sh
steps:
  run:
    flags:
      benchmarks: randomtransaction,stats
      num: 8000000000
      transaction_db: 1
      threads: 5
      transaction_sets: 5
      duration: 30m
sizes:
  quick: {keys: 500k, duration: 5s}
