extends: _nvme
title: 90% reads and 10% writes, mostly on disk
memory_share: 53.1%  # 64 GB of memory for 120 GB of data
flags:
  keys: 30,000,000
  rate: 800,000
  write_percent: 10
  duration: 300
steps:
  workload:
    published:
      target_ops_per_sec: 800,000
      ops_per_sec: 22,660
      reads_per_sec: 20,393
      writes_per_sec: 2,267
      read_mb_per_sec: 81.571
      write_mb_per_sec: 9.069
      read_service_min_us: 2
      read_service_p10_us: 16
      read_service_p20_us: 20
      read_service_p50_us: 185
      read_service_p90_us: 576
      read_service_p95_us: 818
      read_service_p99_us: 2,961
      read_service_p99_9_us: 16,639
      read_service_max_us: 620,031
      write_service_min_us: 5
      write_service_p10_us: 16
      write_service_p20_us: 19
      write_service_p50_us: 24
      write_service_p90_us: 46
      write_service_p95_us: 58
      write_service_p99_us: 114
      write_service_p99_9_us: 9,615
      write_service_max_us: 120,127
sizes:
  quick: {keys: 250k, duration: 10s}
