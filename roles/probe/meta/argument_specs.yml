---
argument_specs:
  main:
    short_description: Read the request, survey the hosts, and refuse what does not fit
    description:
      - It begins a run and changes nothing. It includes the role login, and so takes that role's variables too.
      - Each variable also works without its prefix, unless rockslab_prefixed_only is true.
    # `raw`, because the lab reads values as people type them, and Ansible would turn `7.10` into 7.1.
    options:
      rockslab_prefixed_only: {type: raw, default: false, description: "Read only the variables whose names start with rockslab_"}
      rockslab_suite: {type: raw, description: "The scenarios that a suite's playbook runs by default"}
      rockslab_scenarios: {type: raw, description: "Names, suites, patterns or paths"}
      rockslab_size: {type: raw, default: "quick", description: "quick, fit or published"}
      rockslab_rocksdb: {type: raw, description: "Releases, commits, branches, published, system, or paths of binaries"}
      rockslab_rocksdb_repo: {type: raw, description: "A git URL or a local path"}
      rockslab_compiler: {type: raw, description: "The C++ compiler, such as g++-13"}
      rockslab_allocator: {type: raw, description: "jemalloc, glibc or tcmalloc; several make an A/B run"}
      rockslab_cxxflags: {type: raw, description: "More flags for the compiler; several sets make an A/B run"}
      rockslab_settle: {type: raw, description: "Whether to wait for compaction after the load, or a share to overwrite first"}
      rockslab_precision: {type: raw, description: "Repeat until each figure or verdict is this precise, such as 2%"}
      rockslab_profile: {type: raw, description: "cpu adds a repeat under perf"}
      rockslab_trace: {type: raw, description: "A RocksDB trace on the control node, for the scenario replay"}
      rockslab_trace_db: {type: raw, description: "A database on each host; the trace is replayed on a copy of it"}
      rockslab_repeats: {type: raw, description: "How often to run each scenario"}
      rockslab_keys: {type: raw, description: "The number of keys"}
      rockslab_duration: {type: raw, description: "The length of each timed step"}
      rockslab_threads: {type: raw, description: "The threads of each timed step"}
      rockslab_flags: {type: raw, description: "Flags for every step"}
      rockslab_variant: {type: raw, description: "Variants of the scenarios"}
      rockslab_share_loads: {type: raw, default: true, description: "Whether equal loads run once"}
      rockslab_rerun: {type: raw, description: "A stored run to repeat"}
      rockslab_label: {type: raw, description: "The run's name"}
      rockslab_results_dir: {type: raw, description: "Where runs are stored"}
      rockslab_resume: {type: raw, description: "A stored run to continue"}
      rockslab_time_limit: {type: raw, description: "When to give up a step that has a time limit"}
      rockslab_tuning: {type: raw, description: "Settings of the host for the length of the run"}
      rockslab_thresholds: {type: raw, description: "The rates and latencies with which a volume passes qualification"}
      rockslab_raw_drives: {type: raw, description: "Drives that qualification overwrites"}
      rockslab_detach: {type: raw, default: false, description: "Start the run and return"}
      rockslab_baseline: {type: raw, default: true, description: "Whether to measure the disk with fio before a disk benchmark"}
      rockslab_precondition: {type: raw, description: "Qualification: how to precondition the drives"}
      rockslab_rocksdbjni: {type: raw, description: "Java suite: source or release"}
      rockslab_leveldb: {type: raw, description: "Flash suite: LevelDB's release, or the path of its db_bench"}
      rockslab_leveldb_flags: {type: raw, description: "Flash suite: flags for every LevelDB step"}
      rockslab_rate: {type: raw, description: "NVMe suite: the target ops/s of all threads together"}
      rockslab_write_percent: {type: raw, description: "NVMe suite: the share of requests that insert"}
      rockslab_value_size: {type: raw, description: "NVMe suite: the size of a value"}
      rockslab_distribution: {type: raw, description: "NVMe suite: uniform or zipfian"}
      rockslab_p99_limit: {type: raw, description: "NVMe suite: the latency limit of the load curve"}
      rockslab_options_file: {type: raw, description: "An OPTIONS file on the control node"}
      rockslab_rocksdb_options: {type: raw, description: "NVMe suite: RocksDB options that go on top of all others"}
