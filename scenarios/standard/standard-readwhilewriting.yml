extends: _standard
title: Reads of random keys, beside a writer
steps:
  run:
    flags:
      benchmarks: readwhilewriting,stats
      sync: 1
      merge_operator: put
