"""What the runner's rules decided, and warnings about a host and its volumes.

rockslab/host/ cannot import this module, so its rules name their codes as text: `because("threads-chosen", …)`.
"""

from rockslab.findings import Code, FindingKind

_UNSETTLED = "In {seconds} s the rate did not settle: it still {direction} by {change:.0%}. "
_VOLUME = "The volume {volume} is of kind {kind}, but "


class RuleDecided(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "note"

    PRECISION_REACHED = "precision={percent:g}% was reached after {repeats} repeats, with an interval of ±{margin:.1%}."
    BUILDS_JUDGED = "The builds had a verdict after {repeats} repeats."
    THREADS_CHOSEN = "threads=best is {best}, after trials with {tried:list}."
    TRIAL_KILLED = "The trial with threads={threads} was killed, so threads=best waits for `resume` to repeat it."
    DURATION_CHOSEN = "duration=auto is {seconds} s."
    DURATION_RAISED = _UNSETTLED + "The step runs again, for longer."
    BUDGET_LIMITED_REPEATS = "The budget had time for {repeats} {noun}."
    BUDGET_STOPPED_STEP = "The budget ended during a step, which was stopped and does not count."


class RuleFellShort(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "warning"

    PRECISION_LACKS_RESULTS = "precision={percent:g}% was not reached, because too few repeats gave a result."
    PRECISION_NOT_REACHED = (
        "precision={percent:g}% was not reached: after {repeats} repeats the interval is still ±{margin:.1%}. "
        "Raise `repeats` or `budget`, or use a quieter host."
    )
    ALL_TRIALS_FAILED = "threads=best is {best}, because every trial failed."
    SOME_TRIALS_FAILED = (
        "threads=best is {best} of {tried:list}. The peak may be at {failed:list}, where trials failed."
    )
    PEAK_NOT_REACHED = (
        "threads=best is {best}, the most that the lab tries. The rate was still rising, so try more threads."
    )
    DURATION_AT_LONGEST = _UNSETTLED + "That is the longest that duration=auto tries at this size."
    DURATION_OVER_BUDGET = _UNSETTLED + "The budget has no time for a longer step. Raise `budget`."


class HostWarning(Code):
    @classmethod
    def kind(cls) -> FindingKind:
        return "warning"

    # What the doctor finds on an idle host.
    GOVERNOR_FOLLOWS_LOAD = (
        "The CPU governor is {governor}, so the clock speed follows the load. "
        "Add -e '{{tuning: {{governor: performance}}}}' to the run."
    )
    SWAP_ON = "{swap_bytes:bytes} of swap is on, so data in memory may move to disk. Run: sudo swapoff -a"
    OTHERS_USE_CPUS = "Other work keeps {cpus:.1f} CPUs busy: {processes:few}. Stop it, or wait for it."
    UNSEEN_WORK_USES_CPUS = (
        "Other work keeps {cpus:.1f} CPUs busy: short-lived processes, or ones that the lab cannot see. "
        "Stop it, or wait for it."
    )
    GUESTS_USE_CPUS = (
        "The hypervisor gives {share:.0%} of the CPU time to other guests. Use an instance with dedicated CPUs."
    )
    OTHERS_USE_DRIVE = "Other work keeps the drive {drive} busy {share:.0%} of the time. Stop it, or wait for it."
    PCIE_LINK_SLOW = (
        "The PCIe link of {drive} runs at {speed} x{width}, and the device can do {max_speed} x{max_width}. "
        "Check its slot, its cable and the firmware's settings."
    )

    # A volume that is about to be made.
    VOLUME_DOES_NOT_SPIN = _VOLUME + "its drive does not spin, as far as the lab can tell: it is {media}."
    VOLUME_NOT_NVME = _VOLUME + "its drive is not a local NVMe drive: it is {media}."
    VOLUME_SIZES_DIFFER = _VOLUME + "its drives differ in size, so its end is not striped."
    VOLUME_MIXES_MEDIA = _VOLUME + "it mixes {media}."
