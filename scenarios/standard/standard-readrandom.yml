extends: _standard
title: Reads of random keys
steps:
  run:
    flags:
      benchmarks: readrandom,stats
