extends: _standard
title: The time that compaction needs after a load
steps:
  run:
    flags:
      benchmarks: levelstats,waitforcompaction,memstats,levelstats,stats
      duration:
      threads: 1
      sync: 0
