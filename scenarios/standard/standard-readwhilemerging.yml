extends: _standard
title: Reads of random keys, beside a merger
steps:
  run:
    flags:
      benchmarks: readwhilemerging,stats
      sync: 1
      merge_operator: put
