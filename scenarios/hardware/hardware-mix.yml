extends: _hardware
title: The highest lasting rate of 80% reads and 20% writes, with a p99 within 10 ms
steps:
  workload:
    flags: {mix: 80% read + 20% overwrite, rate: sustained, p99_limit: 10ms}
