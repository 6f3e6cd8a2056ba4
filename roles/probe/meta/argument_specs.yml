---
argument_specs:
  main:
    short_description: Read the request, survey the hosts, and refuse what does not fit
    description:
      - It begins a run and changes nothing. It includes the role login, whose variables also apply.
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    # Ansible refuses a role parameter that is neither an option nor an alias, so the short names are aliases.
    # `raw`, because the lab reads values as people type them, and Ansible would turn `7.10` into 7.1.
    options:
      rockslab_prefixed_only: {type: raw, default: false, description: "Read only the variables whose names start with rockslab_"}
      rockslab_suite: {aliases: [suite], type: raw, description: "The scenarios that a suite's playbook runs by default"}
      rockslab_scenarios: {aliases: [scenarios], type: raw, description: "Names, suites, patterns or paths"}
      rockslab_size: {aliases: [size], type: raw, default: "quick", description: "quick, fit or published"}
      rockslab_rocksdb: {aliases: [rocksdb], type: raw, description: "Releases, commits, branches, published, system, or paths of binaries"}
      rockslab_rocksdb_repo: {aliases: [rocksdb_repo], type: raw, description: "A git URL or a local path"}
      rockslab_compiler: {aliases: [compiler], type: raw, description: "The C++ compiler, such as g++-13"}
      rockslab_allocator: {aliases: [allocator], type: raw, description: "jemalloc, glibc or tcmalloc; several make an A/B run"}
      rockslab_cxxflags: {aliases: [cxxflags], type: raw, description: "More flags for the compiler; several sets make an A/B run"}
      rockslab_settle: {aliases: [settle], type: raw, description: "Whether to wait for compaction after the load, or a share to overwrite first"}
      rockslab_profile: {aliases: [profile], type: raw, description: "cpu adds a repeat under perf"}
      rockslab_trace: {aliases: [trace], type: raw, description: "A RocksDB trace on the control node, for the scenario replay"}
      rockslab_trace_db: {aliases: [trace_db], type: raw, description: "A database on each host; the trace is replayed on a copy of it"}
      rockslab_repeats: {aliases: [repeats], type: raw, description: "How often to run each scenario"}
      rockslab_precision: {aliases: [precision], type: raw, description: "Repeat until each figure or verdict is this precise, such as 2%"}
      rockslab_budget: {aliases: [budget], type: raw, description: "The time within which the run ends, builds aside, such as 2h"}
      rockslab_keys: {aliases: [keys], type: raw, description: "The number of keys"}
      rockslab_duration: {aliases: [duration], type: raw, description: "The length of each timed step"}
      rockslab_threads: {aliases: [threads], type: raw, description: "The threads of each timed step"}
      rockslab_flags: {aliases: [flags], type: raw, description: "Flags for every step"}
      rockslab_variant: {aliases: [variant], type: raw, description: "Variants of the scenarios"}
      rockslab_share_loads: {aliases: [share_loads], type: raw, default: true, description: "Whether equal loads run once"}
      rockslab_rerun: {aliases: [rerun], type: raw, description: "A stored run to repeat"}
      rockslab_label: {aliases: [label], type: raw, description: "The run's name"}
      rockslab_results_dir: {aliases: [results_dir], type: raw, description: "Where runs are stored"}
      rockslab_resume: {aliases: [resume], type: raw, description: "A stored run to continue"}
      rockslab_time_limit: {aliases: [time_limit], type: raw, description: "When to give up a step that has a time limit"}
      rockslab_tuning: {aliases: [tuning], type: raw, description: "Settings of the host for the length of the run"}
      rockslab_thresholds: {aliases: [thresholds], type: raw, description: "The rates and latencies with which a volume passes qualification"}
      rockslab_raw_drives: {aliases: [raw_drives], type: raw, description: "Drives that qualification overwrites"}
      rockslab_detach: {aliases: [detach], type: raw, default: false, description: "Start the run and return"}
      rockslab_baseline: {aliases: [baseline], type: raw, default: true, description: "Whether to measure the disk with fio before a disk benchmark"}
      rockslab_precondition: {aliases: [precondition], type: raw, description: "Qualification: how to precondition the drives"}
      rockslab_rocksdbjni: {aliases: [rocksdbjni], type: raw, description: "Java suite: source or release"}
      rockslab_leveldb: {aliases: [leveldb], type: raw, description: "Flash suite: LevelDB's release, or the path of its db_bench"}
      rockslab_leveldb_flags: {aliases: [leveldb_flags], type: raw, description: "Flash suite: flags for every LevelDB step"}
      rockslab_rate: {aliases: [rate], type: raw, description: "NVMe and YCSB suites: the target ops/s of all threads together"}
      rockslab_write_percent: {aliases: [write_percent], type: raw, description: "NVMe suite: the share of requests that insert"}
      rockslab_mix: {aliases: [mix], type: raw, description: "YCSB suite: the shares of the operations"}
      rockslab_scan_length: {aliases: [scan_length], type: raw, description: "YCSB suite: the rows in a scan"}
      rockslab_value_size: {aliases: [value_size], type: raw, description: "NVMe and YCSB suites: the size of a value"}
      rockslab_distribution: {aliases: [distribution], type: raw, description: "NVMe and YCSB suites: uniform, zipfian, scrambled or latest"}
      rockslab_p99_limit: {aliases: [p99_limit], type: raw, description: "NVMe and YCSB suites: the latency limit of the load curve"}
      rockslab_options_file: {aliases: [options_file], type: raw, description: "An OPTIONS file on the control node"}
      rockslab_rocksdb_options: {aliases: [rocksdb_options], type: raw, description: "NVMe and YCSB suites: RocksDB options that go on top of all others"}
      rockslab_data_dir: {aliases: [data_dir], type: raw, description: "A folder for the data"}
      rockslab_wal_dir: {aliases: [wal_dir], type: raw, description: "A folder for the WAL"}
