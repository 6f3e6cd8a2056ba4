extends: _hardware
title: Reads of data that is all in memory
memory_share: all
flags:
  keys: 4,000,000
steps:
  workload:
    flags: {mix: read}
