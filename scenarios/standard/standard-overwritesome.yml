extends: standard-overwrite
title: Overwrites of a tenth of the keys, each synced
steps:
  run:
    # The script's WRITES, which counts for each of the 64 threads.
    flags:
      duration:
      writes: 12500000
