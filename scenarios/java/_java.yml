# What the two halves of the RocksJava report share.
suite: java
engine: jmh
# Before and after commit f8969ad7d4, which took a copy of the value out of the JNI `get`.
rocksdb: [7.8.3, 7.10.2]
source:
  title: RocksDB Get Performance Benchmarks (java/GetBenchmarks.md, 2022)
  url: https://github.com/facebook/rocksdb/blob/main/java/GetBenchmarks.md
notes:
  - Only ratios are judged, since the report names no machine for these rows.
  - >-
    A later revision of the report places its before and after on an Apple M1, and calls them the best case. On its
    Ubuntu machine the same change gave ratios between 0.99 and 1.11.

flags:
  columnFamilyTestType: [no_column_family, 20_column_families]
  keyCount: [1000, 10000, 100000]
  keySize: 128
  valueSize: [128, 32768]
  # JMH's defaults, which give the published 25 samples.
  forks: 5
  warmup: 50
  warmup_iterations: 5
  duration: 50
  iterations: 5

sizes:
  # One fork a repeat, so that the releases take turns. The published set-up spends most of a read in Snappy, so this
  # size keeps all values uncompressed in the block cache: what is left to time is mostly the JNI path.
  quick:
    repeats: 4
    duration: 2
    flags:
      columnFamilyTestType: no_column_family
      keyCount: 1000
      valueSize: 32768
      compression: none
      blockCacheSize: 128MiB
      forks: 1
      warmup: 1
      warmup_iterations: 2
      iterations: 4
  fit:
    repeats: 3
    duration: 5
    flags: {forks: 1, warmup: 3, warmup_iterations: 3}
