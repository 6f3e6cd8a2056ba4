---
# `make format` writes the options from the variables' declarations, and keeps the rest.
argument_specs:
  main:
    short_description: Read the request, survey the hosts, and refuse what does not fit
    description:
      - It begins a run and changes nothing. It includes the role login, whose variables also apply.
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    options:
      rockslab_scenarios:
        type: list
        elements: str
        aliases:
          - scenarios
        description:
          - 'Names, suites, patterns or paths, with commas between: C(inmem-point-*,mine.yml).'
          - 'Default: the playbook''s suite.'
      rockslab_size:
        type: str
        aliases:
          - size
        description:
          - 'How much data and time: C(quick), C(fit) or C(published).'
          - 'Default: C(quick).'
      rockslab_rocksdb:
        type: list
        elements: str
        aliases:
          - rocksdb
        description:
          - 'What to measure: a release, a commit, a branch, C(published), C(system) or a path. Several values make
            an A/B run, interleaved.'
          - 'Default: that of C(options_file), or else the scenario''s, mostly 7.8.3.'
          - It needs a step that runs RocksDB.
      rockslab_rocksdb_repo:
        type: str
        aliases:
          - rocksdb_repo
        description:
          - A git URL, or a local path on the control node.
          - It needs a step that runs RocksDB.
      rockslab_compiler:
        type: list
        elements: str
        aliases:
          - compiler
        description:
          - The C++ compiler on the hosts, such as C(g++-13). Several make an A/B run.
          - 'Default: C(g++).'
          - It needs a program that the lab builds.
      rockslab_allocator:
        type: list
        elements: str
        aliases:
          - allocator
        description:
          - C(jemalloc), C(glibc) or C(tcmalloc). Several make an A/B run.
          - 'Default: C(jemalloc).'
          - It needs a step that runs RocksDB.
      rockslab_cxxflags:
        type: list
        elements: str
        aliases:
          - cxxflags
        description:
          - More flags for the compiler, such as C(-O3 -flto), or C(default). Several sets make an A/B run.
          - It needs a step that runs RocksDB.
      rockslab_settle:
        type: str
        aliases:
          - settle
        description:
          - 'Wait for compaction after a load and after a timed write: C(yes), C(no), or a share of the keys to
            overwrite after the load, such as C(10%).'
          - 'Default: C(yes), except within a published procedure at C(size=published).'
          - It needs a timed write or a load before a measurement, and for a share, that load on a db_bench.
      rockslab_memory_share:
        type: list
        elements: str
        aliases:
          - memory_share
        description:
          - The memory of a measurement, as a share of its data, such as C(10%). C(all) gives a cached run, and
            C(no) leaves memory alone. Several values are a sweep.
          - 'Default: the scenario''s.'
          - It needs a database of RocksDB or LevelDB that the lab loads, and that is not on a tmpfs.
      rockslab_repeats:
        type: str
        aliases:
          - repeats
        description:
          - Each repeat loads a new database, with other seeds. At most 1,000.
          - 'Default: the scenario''s, mostly 1.'
      rockslab_precision:
        type: str
        aliases:
          - precision
        description:
          - Repeat until each figure or verdict is this precise, such as C(2%). C(repeats) is then the upper limit.
      rockslab_budget:
        type: str
        aliases:
          - budget
        description:
          - End within this time, builds aside, such as C(2h). The lab chooses the size, the duration and the repeats.
          - 'Default: none, or C(1h) in C(bench_hardware.yml).'
      rockslab_keys:
        type: str
        aliases:
          - keys
        description:
          - The number of keys. The write buffer, file and level sizes shrink with it.
          - 'Default: by size.'
          - It needs a number of keys.
      rockslab_duration:
        type: str
        aliases:
          - duration
        description:
          - The length of every step but the loads. C(auto) runs until the rate is steady.
          - 'Default: by size.'
          - It needs a step that runs for a time and is no load.
      rockslab_threads:
        type: list
        elements: str
        aliases:
          - threads
        description:
          - The threads of every step but the loads. C(1,2,4) is a sweep. C(cores) and C(2xcores) follow each host's
            physical cores, and C(best) finds each host's peak.
          - 'Default: by size.'
          - It needs a step that takes a number of threads and is no load.
      rockslab_instances:
        type: list
        elements: str
        aliases:
          - instances
        description:
          - Processes that run at once, each with its own database. C(keys), C(threads), C(rate) and C(memory_share)
            are for each, and results are totals. C(1,2,4) is a sweep.
          - 'Default: 1.'
          - It needs a database of RocksDB or LevelDB that the lab loads.
      rockslab_variant:
        type: list
        elements: str
        aliases:
          - variant
        description:
          - A scenario's variants, such as C(universal,direct).
          - 'Default: the first of each axis.'
          - It needs a variant of that name.
      rockslab_share_loads:
        type: bool
        aliases:
          - share_loads
        description:
          - Load once for the scenarios and points that load the same.
          - 'Default: C(yes).'
      rockslab_time_limit:
        type: str
        aliases:
          - time_limit
        description:
          - When to give up a step that has a time limit.
          - 'Default: the scenario''s.'
          - It needs a step that has a time limit.
      rockslab_flags:
        type: raw
        aliases:
          - flags
        description:
          - Flags for every step, as a mapping or as C(value_size=400,bloom_bits=10). A list of values is a sweep.
      rockslab_profile:
        type: str
        aliases:
          - profile
        description:
          - C(cpu) adds a repeat under C(perf), for a flame graph.
      rockslab_baseline:
        type: bool
        aliases:
          - baseline
        description:
          - Measure the disk before a disk benchmark.
          - 'Default: C(yes).'
      rockslab_label:
        type: str
        aliases:
          - label
        description:
          - The run's name.
          - 'Default: the suite.'
      rockslab_results_dir:
        type: path
        aliases:
          - results_dir
        description:
          - Where runs are stored on the control node.
          - 'Default: C(results/).'
      rockslab_detach:
        type: bool
        aliases:
          - detach
        description:
          - Start the run and return.
          - 'Default: C(no).'
      rockslab_resume:
        type: str
        aliases:
          - resume
        description:
          - 'A run to continue: its folder''s name, its label or C(latest). The run keeps its own settings.'
      rockslab_rerun:
        type: str
        aliases:
          - rerun
        description:
          - A stored run to repeat on these hosts.
      rockslab_data_dir:
        type: path
        aliases:
          - data_dir
        description:
          - An existing folder for the database. The lab creates a subfolder there, and deletes only that subfolder.
      rockslab_wal_dir:
        type: path
        aliases:
          - wal_dir
        description:
          - An existing folder for the WAL.
          - It needs a scenario that keeps its WAL apart from its data.
      rockslab_cache_dir:
        type: path
        aliases:
          - cache_dir
        description:
          - Where builds are kept. It is safe to delete, and follows C(XDG_CACHE_HOME).
          - 'Default: C(~/.cache/rockslab).'
      rockslab_state_dir:
        type: path
        aliases:
          - state_dir
        description:
          - Holds the runs that have not been collected yet, and C(scratch/). It follows C(XDG_STATE_HOME). With
            a home on the network, it is C(/var/tmp/rockslab-UID).
          - 'Default: C(~/.local/state/rockslab).'
      rockslab_price:
        type: str
        aliases:
          - price
        description:
          - What the host costs, for C(rockslab compare).
      rockslab_endurance:
        type: str
        aliases:
          - endurance
        description:
          - The rated writes of each drive under the data, such as C(7000TB) or C(1 DWPD).
      rockslab_command_prefix:
        type: list
        elements: str
        aliases:
          - command_prefix
        description:
          - Words in front of each step's command, such as C(numactl --cpunodebind=0). No shell reads them. They
            are recorded with the result.
      rockslab_hang_limit:
        type: str
        aliases:
          - hang_limit
        description:
          - A step that uses no CPU and prints nothing for this long is killed.
          - 'Default: C(15m).'
      rockslab_reconnect_limit:
        type: str
        aliases:
          - reconnect_limit
        description:
          - How long to keep trying a host whose connection dropped. The run continues on the host in any case.
          - 'Default: C(10m).'
      rockslab_lock_name:
        type: str
        aliases:
          - lock_name
        description:
          - Runs with the same name exclude each other on a host. Only tests should change it.
          - 'Default: C(rockslab).'
      rockslab_tuning:
        type: raw
        aliases:
          - tuning
        description:
          - Settings of the host for the length of the run.
      rockslab_raw_drives:
        type: raw
        aliases:
          - raw_drives
        description:
          - Drives that qualification overwrites.
          - It needs a step that qualifies storage.
      rockslab_thresholds:
        type: raw
        aliases:
          - thresholds
        description:
          - The rates and latencies with which a volume passes.
          - It needs a step that qualifies storage.
      rockslab_suite:
        type: list
        elements: str
        aliases:
          - suite
        description:
          - What a suite's playbook sets, as the default of C(scenarios).
      rockslab_prefixed_only:
        type: bool
        description:
          - Read only the names that start with C(rockslab_). This variable itself must be given as C(rockslab_prefixed_only).
          - 'Default: C(no).'
      rockslab_precondition:
        type: bool
        aliases:
          - precondition
        description:
          - Bring each drive to steady state first. For RocksDB, the lab must have made the volume.
          - 'Default: C(no).'
          - It needs a scenario of fio, or one of RocksDB whose data is not on a tmpfs.
      rockslab_value_size:
        type: str
        aliases:
          - value_size
        description:
          - The size of a value. The paced driver also takes a range, or shares of sizes and ranges.
          - 'Default: the scenario''s.'
          - It needs the engine db_bench or leveldb or paced.
      rockslab_options_file:
        type: list
        elements: str
        aliases:
          - options_file
        description:
          - An OPTIONS file on the control node, in place of the scenario's options. Several make an A/B run.
          - It needs the engine db_bench or paced.
      rockslab_column_family:
        type: str
        aliases:
          - column_family
        description:
          - The column family whose options are used, if the OPTIONS file has several.
          - It needs an OPTIONS file.
      rockslab_rocksdb_options:
        type: raw
        aliases:
          - rocksdb_options
        description:
          - RocksDB options over those of the scenario or the file, with C(;) or commas between.
          - It needs the engine db_bench or paced.
      rockslab_option_sets:
        type: list
        elements: str
        aliases:
          - option_sets
        description:
          - Sets of options over C(rocksdb_options), with commas between. Several make an A/B run, in which C(none)
            changes nothing.
          - It needs the engine db_bench or paced.
      rockslab_trace:
        type: path
        aliases:
          - trace
        description:
          - A RocksDB trace on the control node.
          - It needs a step that replays a trace, as in the scenario C(replay).
      rockslab_trace_db:
        type: path
        aliases:
          - trace_db
        description:
          - A database on each host. The trace is replayed on a copy of it, and nothing is loaded.
          - It needs a step that replays a trace, as in the scenario C(replay).
      rockslab_rocksdbjni:
        type: str
        aliases:
          - rocksdbjni
        description:
          - 'The library under test: C(release) takes the released jar, and C(source) builds one.'
          - 'Default: the jar of a release, and a build of a commit.'
          - It needs the engine jmh.
      rockslab_leveldb:
        type: str
        aliases:
          - leveldb
        description:
          - The release of LevelDB, or the full path of its db_bench on the hosts.
          - 'Default: C(1.23).'
          - It needs the engine leveldb.
      rockslab_leveldb_flags:
        type: raw
        aliases:
          - leveldb_flags
        description:
          - Flags for every LevelDB step, such as C(histogram=1).
          - It needs the engine leveldb.
      rockslab_rate:
        type: str
        aliases:
          - rate
        description:
          - The target ops/s of all threads together. 0 turns pacing off, and C(sustained) finds the highest rate
            that can be held for ever.
          - 'Default: the scenario''s.'
          - It needs the engine paced.
      rockslab_write_percent:
        type: str
        aliases:
          - write_percent
        description:
          - The share of requests that insert a key.
          - 'Default: the scenario''s.'
          - It needs the engine paced.
      rockslab_mix:
        type: str
        aliases:
          - mix
        description:
          - The share of each operation, such as C(read:90+scan:10).
          - 'Default: the scenario''s.'
          - It needs the engine paced.
      rockslab_scan_length:
        type: str
        aliases:
          - scan_length
        description:
          - 'The rows in a scan: a number, a range, or shares of them.'
          - 'Default: the scenario''s.'
          - It needs the engine paced.
      rockslab_distribution:
        type: str
        aliases:
          - distribution
        description:
          - 'How a request chooses its key: C(uniform), C(zipfian), C(scrambled) or C(latest).'
          - 'Default: the scenario''s.'
          - It needs the engine paced.
      rockslab_p99_limit:
        type: str
        aliases:
          - p99_limit
        description:
          - Finds the highest lasting rate with a p99 within this, such as C(2ms).
          - 'Default: the scenario''s.'
          - It needs the engine paced.
