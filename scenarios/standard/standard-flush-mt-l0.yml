extends: standard-waitforcompaction
title: The time to empty the memtable and level 0 after a load
steps:
  run:
    flags:
      benchmarks: levelstats,flush,waitforcompaction,compact0,waitforcompaction,memstats,levelstats,stats
