suite: production
title: The traffic of Facebook's ZippyDB, as modelled in FAST '20
source:
  title: >-
    Characterizing, Modeling, and Benchmarking RocksDB Key-Value Workloads at Facebook (Cao, Dong, Vemuri and Du,
    FAST '20)
notes:
  - The commands come from copies of the paper's. RocksDB's source confirms the constants. No results were found.
  - >-
    The paper's command names a sine wave of about 4,500 ops/s, which releases from 6.26 ignore. The default here runs at
    full speed, as that command now does. With variant=paced it follows the wave, and its ops/s only repeats the pace.

memory_share: 5.9%  # Its reads are direct, with a block cache of 256 MiB for 4.55 GB of data.

flags:
  num: 50000000
  key_size: 48
  value_size: 43
  cache_size: 268435456
  use_direct_reads: 1
  use_direct_io_for_flush_and_compaction: 1

variants:
  pace:
    unpaced: {}
    paced:
      steps:
        mix:
          threads: 1  # Each thread would start db_bench's one limiter anew, at full speed.
          sine_mix_rate: 1
          sine_mix_rate_interval_milliseconds: 5000
          sine_a: 1000
          sine_b: 0.000073
          sine_d: 4500

steps:
  load:
    timed: false
    flags: {benchmarks: fillrandom, use_existing_db: 0}
  mix:
    flags:
      benchmarks: mixgraph
      use_existing_db: 1
      reads: 420000000
      perf_level: 2
      mix_get_ratio: 0.83
      mix_put_ratio: 0.14
      mix_seek_ratio: 0.03
      # The hottest of the 30 key ranges takes 79% of the operations.
      keyrange_num: 30
      keyrange_dist_a: 14.18
      keyrange_dist_b: -2.917
      keyrange_dist_c: 0.0164
      keyrange_dist_d: -0.08082
      key_dist_a: 0.002312
      key_dist_b: 0.3467
      # Pareto distributions of the size of a value, and of the length of a scan.
      value_k: 0.2615
      value_sigma: 25.45
      iter_k: 2.517
      iter_sigma: 14.236

sizes:
  # The paper's one thread would leave a drive's queue empty.
  quick: {keys: 1M, steps: {mix: {threads: 16, duration: 10}}}
  fit: {steps: {mix: {threads: 16, duration: 1800}}}
