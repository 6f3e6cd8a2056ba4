extends: _standard
title: Merges into random keys, each synced
steps:
  run:
    flags:
      benchmarks: mergerandom,stats
      sync: 1
      merge_operator: put
