"""Problems: each makes a measurement invalid, or a host's results incomplete."""

from rockslab.findings import Code, FindingKind


class Problem(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "problem"

    # How a step of any engine ended.
    NOT_STARTED = "{error}"
    EXITED = "It exited {exit_code}. {output}"
    KILLED = "It was killed by signal {signal} ({signal_name}). {output}"
    OUT_OF_MEMORY = "The kernel killed it for lack of memory. Lower `keys`, or free some."
    OVER_MEMORY_LIMIT = (
        "It did not fit in its memory limit of {limit_bytes:bytes} and was killed. "
        "Raise `memory_share` or `keys`, or make the write buffers and the block cache smaller."
    )
    HUNG = "It hung, and was killed after {seconds:seconds}. `hang_limit` sets the wait."
    NO_RESULT = "It printed no result."
    UNREADABLE_OUTPUT = "{error}"
    FILESYSTEM_FULL = "The {role} filesystem filled up. Make room, or lower `keys`."
    CLOCK_JUMPED = "The host's clock jumped by {seconds:,.2f} s while it ran. Let the clock settle, and run again."
    EARLIER_STEP_FAILED = "It depends on step {step}, which did not end well."
    RAW_FILES_DAMAGED = "Its raw files cannot be trusted: {fault}."

    # What the plan intended did not happen.
    OPTIONS_NOT_IN_FORCE = "RocksDB did not run with the options that were asked for. It had {differences:list}."
    NOT_SETTLED = "The wait for compaction ended early: level 0 still has {files} files."
    INSTANCE_FAILED = "Instance {number} of {count} failed, so the lab ended the others."
    DRAIN_FAILED = "The wait for its compactions did not end well ({status}). {output}"
    PACE_EXCEEDED = "It ran at {rate:,.0f} ops/s, and was to be paced to at most {asked:,.0f}."
    TRACE_MISSED_DATA = (
        "The trace found only the keys that it wrote itself, and none in the database. "
        "Give the database that it was recorded on as `trace_db`."
    )

    # db_bench, of RocksDB and of LevelDB.
    BENCHMARK_MISSING = "db_bench exited 0 but printed no result for it. See its stderr."
    NO_RATE = "The result has no ops/sec. Is this LevelDB's db_bench?"
    ENDED_EARLY = "It ran for {seconds:.1f} s of the {asked_seconds} s asked for. See its stderr."
    LOAD_CUT_SHORT = (
        "This untimed step stopped at its time limit, after at least {keys:,} keys in {seconds:seconds}. "
        "Raise `time_limit`, or lower `keys`."
    )
    EMPTY_MEMTABLE = "It read an empty memtable. Put a benchmark that writes before it, in the same step."
    LOAD_DELETED = "It read an empty database: without use_existing_db=1, db_bench starts by deleting what was loaded."
    EMPTY_DATABASE = (
        "It read an empty database: no keys were loaded before it, or all of them were deleted. Add a load."
    )
    NO_KEY_FOUND = "It found no key. {advice}"
    NO_HITS = "0.00% of lookups found their key: the database is empty, or is not the one loaded. {advice}"
    TOO_FEW_HITS = (
        "{hit_rate:.2%} of lookups found their key, not {expected:.1%}: "
        "the database is empty, or is not the one loaded. {advice}"
    )
    TOO_MANY_HITS = "{hit_rate:.2%} of lookups found their key, not {expected:.1%}: the reads replay the load. {advice}"
    KEYS_MISSED = "{hit_rate:.2%} of lookups found their key, not 100%. Check that the load has the same key size."
    OTHER_KEY_SIZE = (
        "Its keys have {key_bytes} bytes and the loaded ones {loaded_key_bytes}, so it read none of the load. "
        "Use one key_size."
    )
    FLAG_MISSING = "Without {flag}, {benchmark} does not do its work. {why}"
    REOPENING_FAILED = "The database did not open again after the step. {output}"
    WRITER_IDLE = "The writer wrote nothing, so this is a read-only figure."
    WRITES_LOST = "Only {stored:,} of {writes:,} writes were stored. Was the disk full?"
    DATA_LOST = "The database holds {stored_bytes:bytes}, and its values alone take {value_bytes:bytes}. Data was lost."
    ERROR_LOGGED = "{program} reported an error in {file}: {output}"
    TOO_FEW_OPEN_FILES = (
        "open_files={asked} was cut to the process's limit of {limit}, and the database has {tables} table files. "
        "Raise the hard `nofile` limit."
    )

    # The paced driver.
    REQUESTS_MISSED = "{count:,} requests missed their key."
    REQUESTS_FAILED = "{count:,} requests failed."
    VALUES_CORRUPT = "{count:,} values were corrupt."
    FIRST_FAULT = "The first fault: {fault}."
    DRIVER_GAVE_UP = "The driver gave up: {error}"
    DRIVER_CUT_OFF = "The driver did not run to its end. The figures, if any, are those of the seconds before."
    RECORD_DAMAGED = "Line {line} of the driver's output is damaged, so its counts are missing."
    NO_REQUEST_SENT = "The driver sent no request."

    # fio.
    NO_IO = "fio did no I/O. Its output is in the step's folder."
    NO_REQUEST_TIMED = "fio timed no request. {advice}"
    NO_DIRECT_IO = "The filesystem has no direct I/O, so fio would measure memory. Name a directory on another."
    BLOCK_REFUSED = (
        "The drive refused direct I/O of {block_bytes} bytes, as a 4Kn drive does. Make `bs` a multiple of 4k."
    )
    IO_ERROR = "fio met an I/O error: {error}. The kernel's log may say more."
    CACHE_ANSWERED = (
        "fio read {read_bytes:bytes}, and the device only {device_read_bytes:bytes}: a cache answered. "
        "Use a filesystem with real direct I/O, such as XFS or ext4."
    )
    ROUNDS_ENDED_EARLY = "The rounds to steady state ended early. Their output is in the step's folder."

    # JMH.
    JAVA_FAILED = "Java reported: {output}"
    METHOD_MISSING = "JMH gave no result for this method."
    OTHER_LIBRARY_LOADED = "The forks loaded RocksDB {loaded}, not the {built} that was built."
    OTHER_LIBRARY_VERSION = (
        "The library calls itself {version}, though {release} was asked for. Check your Maven mirror."
    )
    ITERATIONS_MISSING = "JMH measured {measured} iterations, not {iterations} in each of {forks} forks."
    ITERATION_EMPTY = "An iteration finished no call."

    # A host's results as a whole.
    HOST_FAILED = "{error}"
    HOST_UNFINISHED = "{state}, {steps_left} steps left. {error}"
    HOST_NOT_BEGUN = "{state}. {error}"
    RUN_DAMAGED = "{faults:few}. Restore the run's folder from a copy."
    RUN_UNCHECKED = "{faults:few}. The results are those stored in results.json, and cannot be checked."

    # Why a comparison leaves results out.
    SCENARIO_INVALID = "{scenario} is invalid. {problem}"
    IN_RUN = "{problem} ({run})"
