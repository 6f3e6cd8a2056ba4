extends: _nvme
title: Reads only, in memory
memory_share: all
flags:
  keys: 5,000,000
  rate: 1,000,000
  write_percent: 0
  duration: 30
steps:
  workload:
    published:
      target_ops_per_sec: 1,000,000
      ops_per_sec: 880,435
      reads_per_sec: 880,435
      writes_per_sec: 0
      read_mb_per_sec: 3,521.739
      write_mb_per_sec: 0
      read_service_min_us: 4
      read_service_p10_us: 5
      read_service_p20_us: 5
      read_service_p50_us: 6
      read_service_p90_us: 10  # The report's cell reads "0.01 k".
      read_service_p95_us: 10
      read_service_p99_us: 11
      read_service_p99_9_us: 18
      read_service_max_us: 2,843
sizes:
  quick: {keys: 100k, duration: 10s}
