extends: _inmem
title: Scans to the end of a prefix of ten keys, with 10,240 writes/s
flags: {prefix_size: 12, keys_per_prefix: 10}
steps:
  read:
    flags:
      benchmarks: seekrandomwhilewriting
      seek_nexts: 10
      prefix_same_as_start: 1
      writes_per_second: 10240
