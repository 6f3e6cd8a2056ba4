extends: _standard
title: A load of every key once, in random order
steps:
  load:
  run:
  fill:
    flags:
      benchmarks: filluniquerandom,stats
      use_existing_db: 0
      threads: 1
      sync: 0
