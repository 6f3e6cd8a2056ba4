# What goes before every benchmark whose data is on a disk. No variable but `size` changes it.
name: disk baseline
engine: fio

flags:
  size: 4GiB
  runtime: 15

steps:
  randread:
    flags: {rw: randread, bs: 4KiB, iodepth: 32, numjobs: 4}
  seqread:
    flags: {rw: read, bs: 1MiB, iodepth: 16}
  seqwrite:
    flags: {rw: write, bs: 1MiB, iodepth: 16}
  # A thread that waits for each request meets these latencies, and never the rates above.
  oneread:
    flags: {rw: randread, bs: 4KiB, ioengine: psync, runtime: 5}
  fsync:
    flags: {rw: write, bs: 4KiB, ioengine: psync, direct: 0, fdatasync: 1, runtime: 5}

sizes:
  quick:
    duration: 1
    flags: {size: 128MiB}
