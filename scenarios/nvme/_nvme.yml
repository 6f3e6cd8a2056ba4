# What the NVMe scenarios share.
suite: nvme
engine: paced
source:
  title: RocksDB on an NVMe SSD (the README of neutronsharc/rocksdb-study)
  url: https://github.com/neutronsharc/rocksdb-study
  machine:
    cpu: 2 Intel CPUs
    cores: 24
    memory: 64 GB
    storage: one NVMe SSD
notes:
  - The report used a program of its own, rdbtest, and names no RocksDB release. The lab's driver follows its description.
  - The published latencies are service times. No published run reached its target rate.
  - MB is 10⁶ bytes. The report's 266.634 MB/s of writes in nvme-read-mem are the load's bytes, and are left out here.

storage:
  data: nvme

flags:
  threads: 8
  value_size: 4000
  distribution: uniform
  options: >-
    block_based_table_factory={
      block_size=8192;
      block_cache={capacity=1073741824;num_shard_bits=6};
      filter_policy=bloomfilter:10:false
    };
    compression=kSnappyCompression;
    write_buffer_size=67108864;
    max_write_buffer_number=8;
    min_write_buffer_number_to_merge=4;
    target_file_size_base=134217728;
    level0_file_num_compaction_trigger=2;
    max_open_files=5000;
    allow_mmap_reads=true;
    max_background_compactions=10;
    max_background_flushes=2
