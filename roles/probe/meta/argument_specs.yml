---
argument_specs:
  main:
    short_description: Read the request, survey the hosts, and refuse what does not fit
    # `raw`, because the lab reads values as people type them, and Ansible would turn `7.10` into 7.1.
    options:
      suite: {type: raw, description: "The scenarios that a suite's playbook runs by default"}
      scenarios: {type: raw, description: "Names, suites, patterns or paths"}
      size: {type: raw, description: "quick, fit or published"}
      rocksdb: {type: raw, description: "Releases, commits, branches, published, system, or paths of binaries"}
      rocksdb_repo: {type: raw, description: "A git URL or a local path"}
      compiler: {type: raw, description: "The C++ compiler, such as g++-13"}
      allocator: {type: raw, description: "jemalloc, glibc or tcmalloc; several make an A/B run"}
      cxxflags: {type: raw, description: "More flags for the compiler; several sets make an A/B run"}
      settle: {type: raw, description: "Whether to wait for compaction after the load, or a share to overwrite first"}
      repeats: {type: raw, description: "How often to run each scenario"}
      precision: {type: raw, description: "Repeat until each figure or verdict is this precise, such as 2%"}
      keys: {type: raw, description: "The number of keys"}
      duration: {type: raw, description: "The length of each timed step"}
      threads: {type: raw, description: "The threads of each timed step"}
      flags: {type: raw, description: "Flags for every step"}
      variant: {type: raw, description: "Variants of the scenarios"}
      share_loads: {type: raw, description: "Whether equal loads run once"}
      profile: {type: raw, description: "cpu adds a repeat under perf"}
      rerun: {type: raw, description: "A stored run to repeat"}
      label: {type: raw, description: "The run's name"}
      results_dir: {type: raw, description: "Where runs are stored"}
      resume: {type: raw, description: "A run to go on with"}
      data_dir: {type: raw, description: "A folder for the data"}
      wal_dir: {type: raw, description: "A folder for the WAL"}
      time_limit: {type: raw, description: "When to give up a step that has a time limit"}
      tuning: {type: raw, description: "Settings of the host for the length of the run"}
      thresholds: {type: raw, description: "The rates and latencies with which a volume passes qualification"}
      raw_drives: {type: raw, description: "Drives that qualification overwrites"}
