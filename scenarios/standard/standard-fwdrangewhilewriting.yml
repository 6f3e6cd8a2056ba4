extends: _standard
title: Forward scans of ten keys, beside a writer
steps:
  run:
    flags:
      benchmarks: seekrandomwhilewriting,stats
      seek_nexts: 10
      reverse_iterator: 0
      sync: 1
      merge_operator: put
