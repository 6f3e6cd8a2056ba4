extends: _standard
title: Reads of random keys, each written back and synced
steps:
  run:
    flags:
      benchmarks: updaterandom,stats
      sync: 1
      merge_operator: put
