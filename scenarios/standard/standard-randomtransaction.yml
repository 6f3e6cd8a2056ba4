extends: _standard
title: Transactions over five sets of keys, on a new database
steps:
  load:
  run:
    flags:
      benchmarks: randomtransaction,stats
      use_existing_db:
      transaction_db: 1
      threads: 5
      transaction_sets: 5
