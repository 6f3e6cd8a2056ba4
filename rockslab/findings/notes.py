"""Notes on how the lab read a request or what it chose, and the reasons for which it skips a step."""

from rockslab.findings import Code, FindingKind


class Note(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    # How the variables were read.
    COMMAS_READ_AS_LIST = "{name}={typed} was read as the values [{values:list}]. For one number, write {number}."
    COMMAS_READ_AS_NUMBER = "{name}={typed} was read as the number {number}. For several values, write [{typed}]."
    THREADS_ON_HOST = "threads={typed} is {threads} here."
    EACH_INSTANCE = (
        "Each instance has its own database, with all of `keys`, `threads`, `rate` and its caches. "
        "Rates, sizes and the memory limit are totals, and a latency is that of the worst instance."
    )
    CHANGES_LEFT_OUT = "rocksdb={name} leaves out the uncommitted changes in {path}. rocksdb={path} has them."
    UNTRACKED_FILES = (
        "{path} has untracked files, which go to the hosts and into run.json: {files}. "
        "To keep one out, have git ignore it."
    )

    # How a user's options were read.
    OPTIONS_REPLACED = "{path} takes the place of the scenario's options."
    FILTER_BITS_ASSUMED = "{path} does not record the size of its {filter}, so the lab takes 10 bits for each key."
    OPTIONS_OF_THE_LAB = "The lab reads the LOG and reopens the database, so it runs with {options:list}."

    # A variable that does not apply to all of a run.
    NOT_APPLIED = "`{variable}` does not apply to {scenarios}, because it needs {needs}."
    NO_RATE_FOR_PRECISION = (
        "`precision` does not apply to {scenario}, because the lab cannot read its rate during the run."
    )
    NO_RATE_FOR_THREADS = (
        "{scenario} gets one thread for each core, because the lab cannot read its rate for threads=best."
    )
    NO_PROGRESS_FOR_DURATION = (
        "duration=auto does not apply to all of {scenario}, because the lab cannot follow its progress."
    )

    # How a figure is measured, in every such step.
    CLOSED_LOOP = "db_bench waits for each operation before the next, so its percentiles leave out queueing."
    UNPACED = "The run was unpaced, so its response times are service times and leave out queueing. {advice}"
    SLEEP_TIMED = "Its time includes db_bench's sleep of 5 s before each wait, and before 8.7 up to 10 s after it."

    # How a run differs from its scenario, in short.
    SIZE_SET = "size={size} set {changes}."
    SIZE_SCALED = "size={size} set {changes}, and scaled buffers and files with the data."
    SIZE_CHANGED = "size={size} changed the scenarios' {flags:list}."
    UNLIKE_PUBLISHED = "It differs from the published run in: {causes:list}."

    # What a budget chose.
    BUDGET_SHAPE = (
        "For a budget of {budget_seconds:seconds} the lab chose {chosen:list}. The estimate comes from {source}; "
        "the time of the first repeats decides how many more run."
    )
    BUDGET_GAVE_UP = "To keep to the budget, the lab gave up {given_up}."


class Skipped(Code):
    """A skipped step is neither a measurement nor a failure."""

    @classmethod
    def kind(cls) -> FindingKind:
        return "skip"

    RELEASE_UNABLE = "{program} {why}."
    RELEASE_LACKS = "{program} has no {flag_or_benchmark} {name!r}; releases {releases} have it."
    RELEASE_UNSUPPORTED = "{error}"
    METHODS_ABSENT = "RocksJava {release} has no {methods}."
    NEEDS_SKIPPED_STEP = "It needs the data of step {step}. {reason}"
