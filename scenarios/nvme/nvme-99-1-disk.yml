extends: _nvme
title: 99% reads and 1% writes, mostly on disk
memory_share: 53.1%  # 64 GB of memory for 120 GB of data
flags:
  keys: 30,000,000
  rate: 800,000
  write_percent: 1
  duration: 300
steps:
  workload:
    published:
      target_ops_per_sec: 800,000
      ops_per_sec: 26,645
      reads_per_sec: 26,377
      writes_per_sec: 267
      read_mb_per_sec: 105.509
      write_mb_per_sec: 1.070
      read_service_min_us: 2
      read_service_p10_us: 8
      read_service_p20_us: 8
      read_service_p50_us: 12
      read_service_p90_us: 456
      read_service_p95_us: 600
      read_service_p99_us: 1,171
      read_service_p99_9_us: 3,921
      read_service_max_us: 138,495
      write_service_min_us: 6
      write_service_p10_us: 15
      write_service_p20_us: 16
      write_service_p50_us: 22
      write_service_p90_us: 40
      write_service_p95_us: 53
      write_service_p99_us: 122
      write_service_p99_9_us: 10,671
      write_service_max_us: 90,687
sizes:
  quick: {keys: 250k, duration: 10s}
