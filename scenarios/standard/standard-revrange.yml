extends: _standard
title: Backward scans of ten keys
steps:
  run:
    flags:
      benchmarks: seekrandom,stats
      seek_nexts: 10
      reverse_iterator: 1
