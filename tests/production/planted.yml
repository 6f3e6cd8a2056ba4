# Three bad options: zlib, tiny memtables, and large blocks.
name: planted
engine: paced
flags:
  keys: 100k
  key_format: random
  value_size: 400
  compression_ratio: 0.5
  threads: 1
  options: >-
    compression=kZlibCompression;
    write_buffer_size=128K;
    block_based_table_factory={block_size=64K;block_cache=24M;filter_policy=bloomfilter:10:false};
    max_write_buffer_number=4;
    target_file_size_base=2M;
    max_bytes_for_level_base=8M
steps:
  load: {timed: false, flags: {workload: false}}
  workload: {flags: {mix: 70% overwrite + 30% read, requests: 150k, duration: 60}}
sizes:
  quick: {}
