"""Warnings: the figure is valid, but a reader must know this before trusting it. The most serious come first."""

from rockslab.findings import Code, FindingKind


class Warn(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "warning"

    # Something else changed the figure.
    HOST_SWAPPED = "The host swapped {swapped_bytes:bytes}. Free some memory, or turn swap off."
    HOST_BUSY = "The host was busy: other programs used {cpus:.1f} CPUs. Stop them and run again."
    CPUS_STOLEN = "The hypervisor withheld {cpus:.1f} CPUs. Use a dedicated machine."
    CPUS_HOT = "The CPUs throttled themselves because of heat. Check the cooling and run again."
    CPU_QUOTA = "A cgroup's CPU quota throttled the step. Lift the quota, or lower `threads`."
    DRIVE_THROTTLED_FOR = (
        "The drive {drive} throttled itself for {seconds:seconds} because of heat. Cool it and run again."
    )
    DRIVE_THROTTLED = "The drive {drive} throttled itself because of heat. Cool it and run again."

    # The data was not where the scenario means it to be.
    CANNOT_JUDGE_DRIVE = "This run cannot judge the drive, because {why}"
    NOT_ON_DISK = (
        "The data was NOT on the drive: {reads_per_lookup:.3f} device reads for each lookup, where {least} or more "
        "were expected. The figures owe more to a cache than to the drive."
    )
    NOT_IN_MEMORY = (
        "The data was NOT in memory: {reads_per_lookup:.3f} device reads for each lookup. "
        "Lower `keys`, or free memory on the host."
    )
    MEMORY_NOT_LIMITED = "Memory could not be limited, so the page cache was free to hold all data: {why}"
    READ_BESIDE_COMPACTIONS = "Compactions ran for {share:.0%} of this read, so its tree had not settled."

    # RocksDB runs with other options than the user's.
    OPTIONS_LACKING = "{path} is from {of}, and {program} runs without these of its options: {options}."
    PLUG_INS_MISSING = "{path} names classes that only its application has, so RocksDB runs without: {plug_ins}."
    FLAGS_WITHOUT_OPTION = "db_bench takes its options from a file here, and then ignores {flags:list}."
    OPTIONS_ADJUSTED = "RocksDB changed options that it was given, and ran with {differences:list}."
    OPTIONS_IGNORED = "RocksDB accepted these options and did not use them: {options:list}."

    # The figure depends on the step's length.
    RATE_NOT_STEADY = (
        "The rate was not steady: it {direction} by {change:.0%} of its mean in the last two thirds of the step, "
        "so the result depends on the step's length. {advice}"
    )
    RATE_DID_NOT_SETTLE = (
        "The rate did not settle: after the warm-up it still {direction} by {change:.0%} of its mean, "
        "so the result depends on the step's length. Try duration={longer_seconds}s."
    )
    STEADINESS_UNKNOWN = (
        "The step printed too few progress lines to tell whether its rate was steady. Give `duration` a time."
    )
    LIFE_FROM_FEW_WRITES = (
        "The step wrote {share:.0%} of its database's size, too little for every level to compact, so the drive will "
        "last less long than this. Use rate=sustained, or a longer `duration`."
    )
    NO_STEADY_STATE = "No steady state came in {rounds} rounds, so the rate of random writes may still move."
    ROUNDS_TOO_SHORT = "Rounds of {seconds} s are too short for SNIA's steady state. Use size=fit or duration=60."

    # The host and its drives.
    KNOB_MOVED = "Something changed {knob} from {before} to {after} during the step. Stop it, be it tuned or udev."
    KNOB_NOT_AS_RECORDED = "The step ran with {knob} {value}, not the recorded {recorded}. Something else changed it."
    DEVICE_UNCOUNTED = "The I/O figures of the {role} device are left out: {why}."
    CONTROLLER_SHARED = "The SMART figures of {drive} are its whole controller's, and include any I/O on {others:list}."
    DRIVE_HOT = "The drive {drive} was above its warning temperature, and may have slowed. Cool it."
    DRIVE_ERRORS = "The drive {drive} logged new errors ({errors:,.0f}). Check it and its cable."
    DRIVE_ALARM = "The drive {drive} reports {alarms}. Check it before trusting its figures."
    DEVICE_SHARED = (
        "The device took over a quarter more bytes than the engine wrote, so its write amplification is "
        "overstated. Unless each write is synced, another program writes there: give the lab a drive of its own."
    )
    RUN_AGAIN = "It was run again, because an earlier attempt was invalid: {problem}"
    TRIAL_INVALID = "The trial with {tried} is invalid. {problem}"

    # db_bench did other work than the scenario seems to ask for.
    FLAGS_IGNORED = "mixgraph ignores {flags:few} here, {consequence}."
    DURATION_IGNORED = "{benchmark} ignores `duration`: it ran for {seconds:.1f} s, not {asked_seconds} s."
    THREADS_IGNORED = "{benchmark} ignores `threads`: it used one thread."
    CUT_SHORT = (
        "It stopped at its time limit, after at least {keys:,} keys in {seconds:seconds}, and has no throughput. "
        "Raise `time_limit`, or lower `keys`."
    )
    STARTED_EMPTY = (
        "{benchmark} started on an empty database and filled it as it went, so the figure depends on its length. "
        "Load the database in an earlier step, and set use_existing_db=1 in this one."
    )
    TRACE_FAMILIES_EMPTY = "The trace names {families} column families, and only the default one was loaded."
    SCANS_REPLAYED_AS_SEEKS = (
        "{share:.1%} of the trace's requests begin a scan. RocksDB records no length, so they are replayed as seeks."
    )
    TRACE_HITS_UNKNOWN = "Without statistics=1, nothing shows whether the trace's reads found their keys."
    SCANNER_STOPS_EARLY = (
        "The scanner stops after `reads` steps, usually long before the readers. Set `duration` to keep it going."
    )
    RATE_ESTIMATED = "The rate is estimated from the count of one reader. Give readwhilescanning a step of its own."
    WRITER_TOO_SLOW = "The writer reached {share:.0%} of the rate asked for, so reads met less contention."
    WRITES_UNCONFIRMED = "The LOG is not in the lab's directory, so nothing confirms that the writes were stored."
    ONLY_MEMTABLE_READ = "All reads came from the memtable. Raise `keys`, or lower write_buffer_size."
    FLUSH_UNTIMED = (
        "db_bench ran for over a quarter longer than it timed: with the WAL off, the memtables that are left "
        "are flushed after its clock stops. Raise `keys`."
    )

    # The paced driver.
    ANSWERED_LATE = "The target rate was NOT reached: the last requests were answered well after the run's time was up."
    TARGET_MISSED = (
        "The target rate was NOT reached, so response times measure a queue that grew for as long as the run lasted. "
        "For response times that mean something, lower `rate` or {advice}."
    )
    TRACED = "RocksDB wrote a trace of the requests, which made them slower."
    UNVERIFIED = "Verification was off, so a corrupt value would have passed."
    NO_RATE_WITHIN_LIMIT = (
        "No rate kept p99 within {limit_ms:g} ms, not even {ops_per_sec:,.0f} ops/s. Raise p99_limit."
    )
    NO_RATE_HELD = "No rate could be held, not even {ops_per_sec:,.0f} ops/s ({verdict}). Check the host's drive."
    HOLD_SAW_NO_COMPACTION = (
        "The hold wrote too little for a cycle of compaction ({flushes} flushes), so the rate may be too high. {advice}"
    )
    CURVE_UNEVEN = (
        "p99 also passed {limit_ms:g} ms at {ops_per_sec:,.0f} ops/s, below the highest rate that held it. "
        "Stalls that do not come from load set this tail, so use a quieter host if you can. {advice}"
    )
    CURVE_HAS_FEW_REQUESTS = "The load curve's best p99 rests on {requests} requests. {advice}"

    # fio.
    TMPFS_MEASURED = "A tmpfs is memory: these are not the figures of a drive."
    PAGE_CACHE_MEASURED = "With direct=0 the page cache answers, and the drive may be far slower."
    CACHE_MAY_HAVE_ANSWERED = "No device counts the I/O of this folder, so a cache may have answered the reads."
    QUEUE_NOT_FILLED = (
        "fio had one request in flight, not {iodepth}. Try the flag ioengine=io_uring, or more `threads`."
    )
    FIO_BOUND_BY_CPU = "fio's jobs used all of their CPU, so the drive may be faster. Raise the flag `numjobs`."
    FEW_REQUESTS = "Under {least} requests were timed, so p99 is only the slowest of them. {advice}"
    NO_SYNC_PERCENTILES = "This fio gave no percentiles for the syncs, so they are left out. Use fio 3.18 or later."
    PRECONDITIONED_IN_PART = (
        "Preconditioning covered under half of the free space, so the drive may still act as a fresh one. "
        "Use a volume that the lab provisions or `raw_drives`, without the flag `size`."
    )

    # JMH.
    METHOD_ABSENT = "{method} is absent from RocksJava {version}, so it was not timed."


class Missed(Code):
    """The measurement is valid, and fails a threshold of the user's."""

    @classmethod
    def kind(cls) -> FindingKind:
        return "miss"

    THRESHOLD_MISSED = "{step} fails: {shortfall}"
