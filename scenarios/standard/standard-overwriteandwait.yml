extends: standard-overwrite
title: Overwrites of random keys, then a wait for their compactions
steps:
  run:
    flags:
      benchmarks: overwrite,waitforcompaction,stats
    note: The wait is not part of the rate. It completes the write amplification.
