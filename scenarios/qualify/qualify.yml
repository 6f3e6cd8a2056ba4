# What a volume gives with no database on it. The lab first writes all that these steps range over.
suite: qualify
title: fio on every volume
engine: fio
source:
  title: Performance Benchmarks (RocksDB wiki, 2013)
  url: https://github.com/facebook/rocksdb/wiki/Performance-Benchmark-2014
notes:
  - The report gives about 200,000 random 4 KiB reads a second as its array's peak, and not how that was measured.

flags:
  size: 32GiB
  runtime: 60
  ramp_time: 5

steps:
  randread:
    flags: {rw: randread, bs: 4KiB, iodepth: 32, numjobs: 4}
    published: {ops_per_sec: 200000}
  seqread:
    flags: {rw: read, bs: 1MiB, iodepth: 16}
  randwrite:
    flags: {rw: randwrite, bs: 4KiB, iodepth: 32, numjobs: 4}
  seqwrite:
    flags: {rw: write, bs: 1MiB, iodepth: 16}
  fsync:
    # As RocksDB writes its WAL with `sync` on: an append through the page cache, then fdatasync.
    flags: {rw: write, bs: 4KiB, ioengine: psync, direct: 0, fdatasync: 1, ramp_time: 0}

sizes:
  quick:
    duration: 5
    flags: {size: 512MiB, ramp_time: 0}
