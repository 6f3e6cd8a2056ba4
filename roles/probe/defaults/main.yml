---
# `make format` writes this file from the variables' declarations.
# Null means "not set", so that the name without the prefix, or a stored run's value, can apply.

# Names, suites, patterns or paths, with commas between: `inmem-point-*,mine.yml`. Default: the playbook's suite.
rockslab_scenarios:

# How much data and time: `quick`, `fit` or `published`. Default: `quick`.
rockslab_size:

# What to measure: a release, a commit, a branch, `published`, `system` or a path. Several values make an A/B run,
# interleaved. Default: that of `options_file`, or else the scenario's, mostly 7.8.3. It needs a step that runs RocksDB.
rockslab_rocksdb:

# A git URL, or a local path on the control node. It needs a step that runs RocksDB.
rockslab_rocksdb_repo:

# The C++ compiler on the hosts, such as `g++-13`. Several make an A/B run. Default: `g++`. It needs a program that the
# lab builds.
rockslab_compiler:

# `jemalloc`, `glibc` or `tcmalloc`. Several make an A/B run. Default: `jemalloc`. It needs a step that runs RocksDB.
rockslab_allocator:

# More flags for the compiler, such as `-O3 -flto`, or `default`. Several sets make an A/B run. It needs a step that
# runs RocksDB.
rockslab_cxxflags:

# Wait for compaction after a load and after a timed write: `yes`, `no`, or a share of the keys to overwrite after the
# load, such as `10%`. Default: `yes`, except within a published procedure at `size=published`. It needs a timed write
# or a load before a measurement, and for a share, that load on a db_bench.
rockslab_settle:

# The memory of a measurement, as a share of its data, such as `10%`. `all` gives a cached run, and `no` leaves memory
# alone. Several values are a sweep. Default: the scenario's. It needs a database of RocksDB or LevelDB that the lab
# loads, and that is not on a tmpfs.
rockslab_memory_share:

# Each repeat loads a new database, with other seeds. At most 1,000. Default: the scenario's, mostly 1.
rockslab_repeats:

# Repeat until each figure or verdict is this precise, such as `2%`. `repeats` is then the upper limit.
rockslab_precision:

# End within this time, builds aside, such as `2h`. The lab chooses the size, the duration and the repeats. Default:
# none, or `1h` in `bench_hardware.yml`.
rockslab_budget:

# The number of keys. The write buffer, file and level sizes shrink with it. Default: by size. It needs a number of
# keys.
rockslab_keys:

# The length of every step but the loads. `auto` runs until the rate is steady. Default: by size. It needs a step that
# runs for a time and is no load.
rockslab_duration:

# The threads of every step but the loads. `1,2,4` is a sweep. `cores` and `2xcores` follow each host's physical cores,
# and `best` finds each host's peak. Default: by size. It needs a step that takes a number of threads and is no load.
rockslab_threads:

# Processes that run at once, each with its own database. `keys`, `threads`, `rate` and `memory_share` are for each, and
# results are totals. `1,2,4` is a sweep. Default: 1. It needs a database of RocksDB or LevelDB that the lab loads.
rockslab_instances:

# A scenario's variants, such as `universal,direct`. Default: the first of each axis. It needs a variant of that name.
rockslab_variant:

# Load once for the scenarios and points that load the same. Default: `yes`.
rockslab_share_loads:

# When to give up a step that has a time limit. Default: the scenario's. It needs a step that has a time limit.
rockslab_time_limit:

# Flags for every step, as a mapping or as `value_size=400,bloom_bits=10`. A list of values is a sweep.
rockslab_flags:

# `cpu` adds a repeat under `perf`, for a flame graph.
rockslab_profile:

# Measure the disk before a disk benchmark. Default: `yes`.
rockslab_baseline:

# The run's name. Default: the suite.
rockslab_label:

# Where runs are stored on the control node. Default: `results/`.
rockslab_results_dir:

# Start the run and return. Default: `no`.
rockslab_detach:

# A run to continue: its folder's name, its label or `latest`. The run keeps its own settings.
rockslab_resume:

# A stored run to repeat on these hosts.
rockslab_rerun:

# An existing folder for the database. The lab creates a subfolder there, and deletes only that subfolder.
rockslab_data_dir:

# An existing folder for the WAL. It needs a scenario that keeps its WAL apart from its data.
rockslab_wal_dir:

# Where builds are kept. It is safe to delete, and follows `XDG_CACHE_HOME`. Default: `~/.cache/rockslab`.
rockslab_cache_dir:

# Holds the runs that have not been collected yet, and `scratch/`. It follows `XDG_STATE_HOME`. With a home on the
# network, it is `/var/tmp/rockslab-UID`. Default: `~/.local/state/rockslab`.
rockslab_state_dir:

# What the host costs, for `rockslab compare`.
rockslab_price:

# The rated writes of each drive under the data, such as `7000TB` or `1 DWPD`.
rockslab_endurance:

# Words in front of each step's command, such as `numactl --cpunodebind=0`. No shell reads them. They are recorded with
# the result.
rockslab_command_prefix:

# A step that uses no CPU and prints nothing for this long is killed. Default: `15m`.
rockslab_hang_limit:

# How long to keep trying a host whose connection dropped. The run continues on the host in any case. Default: `10m`.
rockslab_reconnect_limit:

# Runs with the same name exclude each other on a host. Only tests should change it. Default: `rockslab`.
rockslab_lock_name:

# Settings of the host for the length of the run.
rockslab_tuning:

# Drives that qualification overwrites. It needs a step that qualifies storage.
rockslab_raw_drives:

# The rates and latencies with which a volume passes. It needs a step that qualifies storage.
rockslab_thresholds:

# What a suite's playbook sets, as the default of `scenarios`.
rockslab_suite:

# Read only the names that start with `rockslab_`. This variable itself must be given as `rockslab_prefixed_only`.
# Default: `no`.
rockslab_prefixed_only:

# Bring each drive to steady state first. For RocksDB, the lab must have made the volume. Default: `no`. It needs a
# scenario of fio, or one of RocksDB whose data is not on a tmpfs.
rockslab_precondition:

# The size of a value. The paced driver also takes a range, or shares of sizes and ranges. Default: the scenario's. It
# needs the engine db_bench or leveldb or paced.
rockslab_value_size:

# An OPTIONS file on the control node, in place of the scenario's options. Several make an A/B run. It needs the engine
# db_bench or paced.
rockslab_options_file:

# The column family whose options are used, if the OPTIONS file has several. It needs an OPTIONS file.
rockslab_column_family:

# RocksDB options over those of the scenario or the file, with `;` or commas between. It needs the engine db_bench or
# paced.
rockslab_rocksdb_options:

# Sets of options over `rocksdb_options`, with commas between. Several make an A/B run, in which `none` changes nothing.
# It needs the engine db_bench or paced.
rockslab_option_sets:

# A RocksDB trace on the control node. It needs a step that replays a trace, as in the scenario `replay`.
rockslab_trace:

# A database on each host. The trace is replayed on a copy of it, and nothing is loaded. It needs a step that replays a
# trace, as in the scenario `replay`.
rockslab_trace_db:

# The library under test: `release` takes the released jar, and `source` builds one. Default: the jar of a release, and
# a build of a commit. It needs the engine jmh.
rockslab_rocksdbjni:

# The release of LevelDB, or the full path of its db_bench on the hosts. Default: `1.23`. It needs the engine leveldb.
rockslab_leveldb:

# Flags for every LevelDB step, such as `histogram=1`. It needs the engine leveldb.
rockslab_leveldb_flags:

# The target ops/s of all threads together. 0 turns pacing off, and `sustained` finds the highest rate that can be held
# for ever. Default: the scenario's. It needs the engine paced.
rockslab_rate:

# The share of requests that insert a key. Default: the scenario's. It needs the engine paced.
rockslab_write_percent:

# The share of each operation, such as `read:90+scan:10`. Default: the scenario's. It needs the engine paced.
rockslab_mix:

# The rows in a scan: a number, a range, or shares of them. Default: the scenario's. It needs the engine paced.
rockslab_scan_length:

# How a request chooses its key: `uniform`, `zipfian`, `scrambled` or `latest`. Default: the scenario's. It needs the
# engine paced.
rockslab_distribution:

# Finds the highest lasting rate with a p99 within this, such as `2ms`. Default: the scenario's. It needs the engine
# paced.
rockslab_p99_limit:
