extends: _standard
title: Forward scans of ten keys
steps:
  run:
    flags:
      benchmarks: seekrandom,stats
      seek_nexts: 10
      reverse_iterator: 0
