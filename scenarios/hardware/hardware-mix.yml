extends: _hardware
title: The highest lasting rate of 90% reads and 10% writes, with a p99 within 10 ms
steps:
  workload:
    flags: {mix: 90% read + 10% overwrite, rate: sustained, p99_limit: 10ms}
