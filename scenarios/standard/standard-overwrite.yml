extends: _standard
title: Overwrites of random keys, each synced
steps:
  run:
    flags:
      benchmarks: overwrite,stats
      sync: 1
      merge_operator: put
