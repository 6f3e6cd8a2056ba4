"""Deviations: the ways in which a run differs from its scenario as published, each with its reason."""

from typing import Any, Literal

from rockslab.findings import Code, Finding, FindingKind, Reasoned

Effect = Literal["none", "minor", "major"]
"""`none` keeps the meaning. `minor` may move the number. `major` is other work: the figures are not comparable."""


class Because(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "deviation"

    # What the user asked for.
    YOU_SET_IT = "you set it"
    YOUR_SCENARIO = "your scenario"
    OPTIONS_FILE = "you set options_file"
    SWEPT = "swept"
    TUNED = "asked for{remarks}"

    # What the lab chose.
    SIZE = "size={size}"
    SIZE_CPUS = "size={size}: at most one for each CPU{whose}"
    SCALED = "scaled with the data"
    BUDGET = "chosen for the budget"
    BEST_THREADS = "threads=best"
    UNTIL_STEADY = "duration=auto"
    SEED = "a recorded seed for each step, so that a run can be repeated and reads do not replay the load"
    SETTLED = "a measurement starts from a settled tree"
    FLUSHED_FOR_THE_DRAIN = "the memtables are part of the debt; the flush comes after the clock has stopped"
    ENDS_ON_TIME = "a thread that waits for a drive would otherwise look at the clock too seldom"
    PACED_FROM_THE_START = "db_bench runs at full speed until the first interval has passed"
    MEMORY_LIMITED = "the host has more, and its page cache would spare the drive"
    MEMORY_LIMIT_RAISED = "the program could not run in {wanted_bytes:bytes}; raise `keys` to keep the share"
    DIRECT_READS = "the block cache is the step's share of memory, and reads bypass the page cache"
    CACHED = "memory_share=all"
    PROGRESS_LINES = "progress lines with times, for throughput over time"

    # The host.
    OTHER_HARDWARE = "other hardware"
    WRONG_STORAGE = "the wrong kind of storage; name one in `storage`"
    DISK_DOES_NOT_SPIN = "the disk does not spin, or is virtual; name one in `storage`"
    SHARED_TMPFS = "the lab may not mount a tmpfs of its own here"

    DATA_ELSEWHERE = "{reads_per_lookup:.3f} device reads for each lookup"

    # The build.
    OTHER_RELEASE = "another release, with its own defaults"
    RELEASE_UNKNOWN = "the report names none"
    ASSERTIONS = "this RocksDB checks assertions, which makes it slower"
    NO_RELEASE_BUILD = "it does other work than a release build"
    NO_IO_URING = "this db_bench was built without liburing"
    NO_JEMALLOC = "this db_bench does not load jemalloc"

    # db_bench on another release. The tables of rockslab/engines/db_bench/translate.py give `why`.
    FLAG_ABSENT = "{why}"
    FLAG_ADJUSTED = "{why}"
    FLUSHES_COMPRESSED = "2.6 alone compresses every flush, whatever min_level_to_compress says"
    NO_SUCH_PERF_LEVEL = "this release has no level for just the counters that were asked for"
    WAL_DIR_BREAKS_LOAD = "3.0 to 3.8 cannot start a load with wal_dir, so its WAL is with the data"
    WAL_DIR_KEEPS_OLD_WAL = "before 3.10 a new database would meet the last one's WAL, so its WAL is with the data"
    WAL_WAS_WITH_DATA = "the load kept the WAL of each database with its data, and this step must find it there"

    # The paced driver.
    YCSB_CLIENT = "it times only RocksDB, without JNI and the coding of fields"
    YCSB_LOAD = "every run starts from the same tree"
    YCSB_VALUES = "each read is verified; zstd or zlib would shrink YCSB's values, but not these"
    YCSB_ZIPFIAN = "the driver's generator follows Zipf's law for any exponent"
    YCSB_NEW_KEYS = "a timed run does not know its number of inserts beforehand"

    # fio.
    LATENCY_OF_INSTANCES = "the result names the p99 of the slowest instance"
    PRECONDITIONED = "preconditioning fills it"
    FOR_THRESHOLDS = "thresholds judge the drive, and a small file would fit in its cache"
    SMALL_DRIVE = "the drive is smaller"
    LITTLE_ROOM = "at most half of the free space"
    ON_TMPFS = "a tmpfs is memory, and has no direct I/O"
    SYNCHRONOUS_IO = "psync has one request in flight for each job"
    BUFFERED_LIBAIO = "libaio queues nothing without direct I/O"

    # JMH.
    OWN_JMH_SUITE = "the same bytecode for every release: all families are read, from table files, with a fixed heap"
    NO_SUCH_CALL = "RocksJava {release} has no such call"
    EMPTY_METHOD = "the published suite times an empty method there"


class Deviation(Reasoned):
    what: str
    """The `name`, followed by the `step` in brackets if there is one."""
    published: str
    ours: str
    effect: Effect = "major"
    name: str = ""
    """The flag, or whatever else differs."""
    step: str = ""
    """Empty if it holds for the whole scenario."""

    @classmethod
    def of(
        cls, name: str, published: str, ours: str, because: Finding, effect: Effect = "major", step: str = ""
    ) -> "Deviation":
        what = f"{name} ({step})" if step else name
        reasoned: dict[str, Any] = {"reason": because.text, "code": because.code, "values": because.values}
        return cls(what=what, published=published, ours=ours, effect=effect, name=name, step=step, **reasoned)

    def __str__(self) -> str:
        return f"{self.what}: {self.published} → {self.ours} ({self.reason})"
