extends: _standard
title: Reads of random keys, ten at a time
steps:
  run:
    flags:
      benchmarks: multireadrandom,stats
      batch_size: 10
