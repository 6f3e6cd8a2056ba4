# What the scenarios share that decide between machines or drives.
suite: hardware
engine: paced
budget: 1h

storage:
  data: disk
memory_share: 10%

flags:
  keys: 1,000,000,000
  key_format: ycsb
  value_size: 1000
  distribution: uniform
  # The usual advice for flash. The values do not compress, so compression would only cost CPU.
  options: >-
    write_buffer_size=67108864;
    max_write_buffer_number=6;
    target_file_size_base=67108864;
    max_bytes_for_level_base=268435456;
    level_compaction_dynamic_level_bytes=true;
    compression=kNoCompression;
    max_background_jobs=16;
    bytes_per_sync=1048576;
    compaction_readahead_size=2097152;
    block_based_table_factory={block_cache=8388608;filter_policy=bloomfilter:10:false}

steps:
  load:
    timed: false
    flags: {workload: false, threads: 4}
  workload:
    flags: {threads: best, duration: 60}

sizes:
  quick: {keys: 250k, duration: 5s}
