extends: _nvme
title: 99% reads and 1% writes, in memory
memory_share: all
flags:
  keys: 2,000,000
  rate: 800,000
  write_percent: 1
  duration: 200
steps:
  workload:
    published:
      target_ops_per_sec: 800,000
      ops_per_sec: 541,797
      reads_per_sec: 536,384
      writes_per_sec: 5,413
      read_mb_per_sec: 2,145.538
      write_mb_per_sec: 21.652
      read_service_min_us: 1
      read_service_p10_us: 8
      read_service_p20_us: 8
      read_service_p50_us: 11
      read_service_p90_us: 17
      read_service_p95_us: 19
      read_service_p99_us: 24
      read_service_p99_9_us: 33
      read_service_max_us: 231,423
      write_service_min_us: 5
      write_service_p10_us: 15
      write_service_p20_us: 16
      write_service_p50_us: 21
      write_service_p90_us: 27
      write_service_p95_us: 30
      write_service_p99_us: 40
      write_service_p99_9_us: 514
      write_service_max_us: 231,167
sizes:
  quick: {keys: 100k, duration: 10s}
