"""What the lab says of a comparison, of a history and of a profile."""

from collections.abc import Sequence

from rockslab.findings import Code, Finding, FindingKind


class Caveat(Code):
    """It stands directly below the answer of a comparison."""

    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    # What else may explain the result.
    BUILDS_DIFFER = "The builds differ in {differences}. This may explain the result."
    HOSTS_DIFFER = "The hosts also differ in {differences}. This may explain the result."
    TREES_DIFFER = (
        "The sides started from different shapes of the LSM tree in {rankings:few}, which may explain the result. "
        "The files in each level{where} differ ({files})."
    )
    WRITERS_DIFFER = "In {ranking}, the readers ran beside writers of different speeds ({rates})."
    THREADS_DIFFER = "Each host chose its own number of threads ({counts})."

    # What the answer leaves out.
    NO_VALID_RESULT = "Left out, with no valid result at all: {names}."
    SIDES_LEFT_OUT = "The answer leaves out {sides:few}, with no valid result in the rankings that count."
    RANKINGS_LEFT_OUT = "Left out on all sides: {rankings} ({why})."
    SIDES_WITHOUT_PRICE = "The comparison by price leaves out {sides:few}, because a host has no `price`."

    # How far the verdict reaches.
    DRIVES_UNUSED = "No side used its drive: all read from memory, so this result says nothing about their drives."
    ONLY_A_TRIAL = (
        "This is only a trial: size=quick is too small and too short to choose hardware by. "
        "For a real verdict, run this with the same inventory: `{command}`"
    )
    ONE_HOST_AGAINST_SEVERAL = (
        "A side with one host is assumed to vary from host to host as much as the side that it is compared with."
    )
    ONE_MACHINE_EACH = (
        "Each side is one machine, so the verdict is about these machines, and not about all of their kind."
    )
    DATES_IGNORED = (
        "{count:,} of these runs have the same label, and a comparison ignores their dates. "
        "`rockslab history {label}` says when a figure changed, and whether it is still worse."
    )


class Compared(Code):
    """A note on what a comparison or a history counts, keeps apart or leaves out."""

    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    # The runs.
    RUN_NAMED_AGAIN = "{run} was named {count} times, and counts once."
    RUN_UNREADABLE = "{run} is left out. {error}"
    RAW_FILES_GONE = "The raw files of {hosts:few} are missing. The results are those stored in results.json."
    ABOUT_RUN = "{run}: {note}"
    ABOUT_RUNS = "{run} and {others:,} more: {note}"
    MORE_NOTES = "and {count:,} more"

    # The hosts.
    NAME_OF_SEVERAL_MACHINES = "One name stands for several machines, which are kept apart: {names:few}."
    FACT_CHANGED = "{fact} changed between runs that are pooled, on {hosts:few}. `--by {by}` keeps them apart."
    GROUP_MIXES_HOSTS = 'The group "{group}" mixes hosts that differ in {fact}: {values}. `--by {by}` keeps them apart.'
    KINDS_RANKED_APART = "Each kind of host has its own rankings. `--by {by}` compares the kinds."
    UNPAIRED_HOSTS = "{ranking}: hosts without a result on every side are left out ({hosts:few})."

    # The rankings.
    WORK_KEPT_APART = (
        "{scenario} did different work, which is kept apart: {differences}. To compare it anyway, add `--by {by}`."
    )
    EQUAL_OPTIONS = "In {scenario}, RocksDB ran with the same options for {sides:list}, so they count as one side."
    BUILDS_GOT_OTHER_FLAGS = "{scenario}: the builds got other flags: {differences}."
    METRIC_LACKING = "{ranking}: measurements without {metric} are left out ({hosts:few})."
    OTHER_BASELINE = "{wanted} has no result for {ranking}, where the baseline is {baseline}."
    ONE_SAMPLE = "One sample gives no verdict. Run with `-e repeats=5`."

    # A history.
    WORK_FOLLOWED_APART = "{scenario} did different work, which is followed apart: {differences}."
    ZERO_LEFT_OUT = "{measurement}: a {metric} of zero has no ratio, so it is left out in {runs}."
    INVALID_LEFT_OUT = "Left out: {measurements}, in {runs}."
    PARTIAL_RUNS = "Not all hosts finished in {runs}. Their valid measurements count."
    PAGE_NOT_WRITTEN = "The page cannot be written to {page} ({error}). Name another file with -o."


class Detail(Code):
    """A part of a caveat."""

    @classmethod
    def kind(cls) -> FindingKind:
        return "clause"

    WEIGHT_IS_ZERO = "the weight is 0"
    SIDES_NOT_MEASURED = "these sides were not measured there"
    NO_RATE_FOUND = "{sides:few} held no rate in at least one repeat, which gives no ratio"
    SIDES_INVALID = "no valid result for {sides:few}"


class Profiled(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "warning"

    PROFILES_DAMAGED = "The profiles are left out, because raw files are damaged."
    PROFILE_FAILED = "There is no profile. {error}"
    PROFILE_UNFINISHED = (
        "There is no profile. The profiled repeat has not ended. If it was stopped, continue it with {resume}"
    )
    PROFILED_STEP_INVALID = "There is no profile. The step was invalid under perf: {problem}"
    PROFILE_EMPTY = "There is no profile. perf gave no samples. {said}"
    PROFILE_SHORT = "The profile has only {samples} samples. {advice}"
    PROFILE_WITHOUT_SYMBOLS = (
        "{share:.0%} of the profile is in code without symbols, shown as its file's name in brackets. "
        "The lab's own builds have symbols, and most packaged programs do not."
    )
    PROFILE_WITHOUT_KERNEL = "The profile leaves out the kernel, which needs root or kernel.perf_event_paranoid=1."
    PROFILE_LOST_SAMPLES = "perf lost samples: {said}"


def first_of(findings: Sequence[Finding], most: int) -> list[Finding]:
    if len(findings) <= most:
        return list(findings)
    return [*findings[:most], Compared.MORE_NOTES(count=len(findings) - most)]
