"""The lab's own variables, each declared once. variables.py says how."""

from collections.abc import Collection
from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, model_validator

from rockslab.request import setting_types as types
from rockslab.request.endurance import Endurance
from rockslab.request.flags import Flags
from rockslab.request.model import SIZES, Figure, Positive, Settle, SizeName, Time
from rockslab.request.variables import (
    CACHING,
    COMPILING,
    DURATION,
    INSTANCES,
    KEYS,
    OWN_WAL,
    QUALIFYING,
    ROCKSDB,
    SETTLING,
    THREADS,
    TIME_LIMIT,
    VARIANTS,
    Aspect,
    Text,
    Variable,
    Variables,
)
from rockslab.values import BEST, Names, Seconds, Truth, listed_values

OfEngine = TypeVar("OfEngine", bound=Variables)


class Settings(Variables):
    """What to run. A run stores these."""

    scenarios: Annotated[
        Names,
        Variable(
            "Names, suites, patterns or paths, with commas between: `inmem-point-*,mine.yml`.",
            Aspect.RUN,
            default_in_words="the playbook's suite",
        ),
    ] = ()
    size: Annotated[
        SizeName,
        Variable("[How much data and time](suites.md): `quick`, `fit` or `published`.", choices=SIZES),
    ] = "quick"
    rocksdb: Annotated[
        types.Versions,
        Variable(
            "[What to measure](builds.md): a release, a commit, a branch, `published`, `system` or a path. "
            "Several values make an A/B run, interleaved.",
            Aspect.RUN,
            needs=ROCKSDB,
            default_in_words="that of `options_file`, or else the scenario's, mostly 7.8.3",
            choices=("published", "system"),
        ),
    ] = ()
    rocksdb_repo: Annotated[
        Text, Variable("A git URL, or a local path on the control node.", Aspect.RUN, needs=ROCKSDB)
    ] = ""
    compiler: Annotated[
        types.Compilers,
        Variable(
            "The C++ compiler on the hosts, such as `g++-13`. Several make an A/B run.",
            Aspect.BUILD,
            for_each_host=True,
            needs=COMPILING,
            default_in_words="`g++`",
            ansible_type="list",
            names_a_file=True,
            runs_code=True,
        ),
    ] = ""
    allocator: Annotated[
        types.Allocators,
        Variable(
            "`jemalloc`, `glibc` or `tcmalloc`. "
            "Several make an [A/B run](builds.md#the-allocator-the-compiler-and-its-flags).",
            Aspect.BUILD,
            needs=ROCKSDB,
            default_in_words="`jemalloc`",
            choices=types.ALLOCATORS,
        ),
    ] = ()
    cxxflags: Annotated[
        types.FlagSets,
        Variable(
            "More flags for the compiler, such as `-O3 -flto`, or `default`. Several sets make an A/B run.",
            Aspect.BUILD,
            needs=ROCKSDB,
            runs_code=True,
        ),
    ] = ()
    settle: Annotated[
        Settle,
        Variable(
            "[Wait for compaction](method.md#a-settled-tree) after a load and after a timed write: `yes`, `no`, "
            "or a share of the keys to overwrite after the load, such as `10%`.",
            for_each_host=True,
            needs=SETTLING,
            default_in_words="`yes`, except within a published procedure at `size=published`",
            choices=("yes", "no"),
        ),
    ] = ""
    memory_share: Annotated[
        types.MemoryShares,
        Variable(
            "[The memory of a measurement](method.md#where-the-data-is), as a share of its data, such as `10%`. "
            "`all` gives a cached run, and `no` leaves memory alone. Several values are a sweep.",
            needs=CACHING,
            default_in_words="the scenario's",
            choices=("all", "no"),
            is_swept=True,
        ),
    ] = ()
    repeats: Annotated[
        Annotated[Positive, Field(le=1000)] | None,
        Variable(
            "Each repeat loads a new database, with other seeds. At most 1,000.",
            Aspect.REPEATS,
            for_each_host=True,
            default_in_words="the scenario's, mostly 1",
        ),
    ] = None
    precision: Annotated[
        types.Precision | None,
        Variable(
            "[Repeat until](method.md#precision) each figure or verdict is this precise, such as `2%`. "
            "`repeats` is then the upper limit.",
            Aspect.REPEATS,
        ),
    ] = None
    budget: Annotated[
        types.BudgetSeconds | None,
        Variable(
            "[End within this time](method.md#budget), builds aside, such as `2h`. "
            "The lab chooses the size, the duration and the repeats.",
            Aspect.REPEATS,
            default_in_words="none, or `1h` in `bench_hardware.yml`",
        ),
    ] = None
    keys: Annotated[
        types.KeyCount,
        Variable(
            "The number of keys. The write buffer, file and level sizes shrink with it.",
            for_each_host=True,
            needs=KEYS,
            default_in_words="by size",
        ),
    ] = None
    duration: Annotated[
        types.OneTime,
        Variable(
            "The length of every step but the loads. [`auto`](method.md#the-warm-up) runs until the rate is steady.",
            for_each_host=True,
            needs=DURATION,
            default_in_words="by size",
            choices=("auto",),
        ),
    ] = None
    threads: Annotated[
        types.Threads | None,
        Variable(
            "The threads of every step but the loads. `1,2,4` is a [sweep](scenarios.md#sweeps). "
            "`cores` and `2xcores` follow each host's physical cores, "
            "and [`best`](method.md#the-best-number-of-threads) finds each host's peak.",
            for_each_host=True,
            needs=THREADS,
            default_in_words="by size",
            choices=(BEST, "cores", "2xcores"),
            ansible_type="list",
        ),
    ] = None
    instances: Annotated[
        types.InstanceCounts,
        Variable(
            "[Processes that run at once](hardware.md#several-instances), each with its own database. `keys`, "
            "`threads`, `rate` and `memory_share` are for each, and results are totals. `1,2,4` is a sweep.",
            needs=INSTANCES,
            default_in_words="1",
            is_swept=True,
        ),
    ] = ()
    variant: Annotated[
        Names,
        Variable(
            "A scenario's [variants](scenarios.md#variants), such as `universal,direct`.",
            for_each_host=True,
            needs=VARIANTS,
            default_in_words="the first of each axis",
        ),
    ] = ()
    share_loads: Annotated[
        Truth,
        Variable(
            "[Load once](scenarios.md#sweeps) for the scenarios and points that load the same.",
            Aspect.REPEATS,
            for_each_host=True,
        ),
    ] = True
    time_limit: Annotated[
        types.OneTime,
        Variable(
            "When to give up a step that has a time limit.",
            for_each_host=True,
            needs=TIME_LIMIT,
            default_in_words="the scenario's",
        ),
    ] = None
    flags: Annotated[
        Flags,
        Variable(
            "Flags for every step, as a mapping or as `value_size=400,bloom_bits=10`. A list of values is a sweep.",
            for_each_host=True,
        ),
    ] = {}
    profile: Annotated[
        types.ProfileKind,
        Variable(
            "`cpu` adds a repeat under `perf`, for a [flame graph](regressions.md#profiles).",
            Aspect.RUN,
            choices=("cpu",),
        ),
    ] = ""
    baseline: Annotated[
        Truth,
        Variable("[Measure the disk](hardware.md#the-disk-baseline) before a disk benchmark.", Aspect.RUN),
    ] = True
    label: Annotated[
        Text,
        Field(max_length=200),
        Variable("The run's name.", Aspect.RUN, default_in_words="the suite", may_hold_the_time=True),
    ] = ""
    results_dir: Annotated[
        Text,
        Variable(
            "Where runs are stored on the control node.",
            Aspect.RUN,
            default_in_words="`results/`",
            ansible_type="path",
            may_hold_the_time=True,
        ),
    ] = ""
    detach: Annotated[
        Truth, Variable("[Start the run and return](hosts.md#leaving-stopping-and-resuming).", Aspect.RUN)
    ] = False
    resume: Annotated[
        Text,
        Variable(
            "A run to continue: its folder's name, its label or `latest`. The run keeps its own settings.", Aspect.RUN
        ),
    ] = ""
    rerun: Annotated[
        Text, Variable("A stored run to [repeat on these hosts](reproduce.md#a-run-from-elsewhere).", Aspect.RUN)
    ] = ""

    # The fields below are no variables themselves.
    thread_counts: tuple[types.Threads, ...] = ()
    """`threads`, where that is a list."""
    until_steady: bool = False
    """`duration=auto`."""
    size_is_open: bool = False
    """There is a budget, and the user left the size to it."""
    engine_variables: dict[str, Any] = {}
    """The engines' variables as they were typed. `of` checks and reads them."""

    @model_validator(mode="before")
    @classmethod
    def _list_threads(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not data.get("threads"):
            return data
        given = data["threads"]
        counts = given if isinstance(given, list) else listed_values(str(given), always=True)
        if len(counts) > 1:
            return data | {"threads": None, "thread_counts": counts}
        return data | {"threads": counts[0] if counts else given}

    @model_validator(mode="before")
    @classmethod
    def _leave_open(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        if str(data.get("duration")).strip().lower() == "auto":
            data = data | {"duration": None, "until_steady": True}
        return data | {"size_is_open": True} if data.get("budget") and "size" not in data else data

    def of(self, variables: type[OfEngine]) -> OfEngine:
        """An engine's variables, with their types."""
        return variables.among(self.engine_variables)

    def as_variables(self, with_defaults: bool = False) -> dict[str, Any]:
        """By name, and as a user would set them."""
        variables = self.model_dump(mode="json", include=set(self.declared()), exclude_defaults=not with_defaults)
        if self.until_steady:
            variables["duration"] = "auto"
        if self.thread_counts:
            variables["threads"] = list(self.thread_counts)
        return variables | self.engine_variables

    def with_value(self, name: str, value: str) -> Self:
        """For one point of a swept variable."""
        if name in self.declared():
            return self.but(**{name: (value,)})
        return self.but(engine_variables=self.engine_variables | {name: value})

    def without(self, names: Collection[str]) -> Self:
        """As if these variables had not been set."""
        defaults = {name: variable.default for name, variable in self.declared().items() if name in names}
        return self.but(
            **defaults,
            until_steady=self.until_steady and "duration" not in names,
            thread_counts=() if "threads" in names else self.thread_counts,
            engine_variables={name: value for name, value in self.engine_variables.items() if name not in names},
        )


def _of_host(help: str, roles: tuple[str, ...] = ("login", "probe"), **more: Any) -> Variable:
    """`probe` includes `login`, and so takes its variables too."""
    return Variable(help, Aspect.HOST, roles, for_each_host=True, **more)


class HostSettings(Variables):
    """What the role `login` reads."""

    data_dir: Annotated[
        Text,
        _of_host(
            "An existing [folder for the database](disks.md#where-the-data-goes). "
            "The lab creates a subfolder there, and deletes only that subfolder.",
            ansible_type="path",
        ),
    ] = ""
    wal_dir: Annotated[Text, _of_host("An existing folder for the WAL.", needs=OWN_WAL, ansible_type="path")] = ""
    cache_dir: Annotated[
        Text,
        _of_host(
            "Where builds are kept. It is safe to delete, and follows `XDG_CACHE_HOME`.",
            default_in_words="`~/.cache/rockslab`",
            ansible_type="path",
        ),
    ] = ""
    state_dir: Annotated[
        Text,
        _of_host(
            "Holds the runs that have not been collected yet, and `scratch/`. It follows `XDG_STATE_HOME`. "
            "With a home on the network, it is `/var/tmp/rockslab-UID`.",
            default_in_words="`~/.local/state/rockslab`",
            ansible_type="path",
        ),
    ] = ""
    price: Annotated[
        Annotated[Figure, Field(gt=0)] | None, _of_host("What the host costs, for `rockslab compare`.")
    ] = None
    endurance: Annotated[
        Endurance,
        _of_host(
            "[The rated writes](hardware.md#wear) of each drive under the data, such as `7000TB` or `1 DWPD`.",
        ),
    ] = ""
    command_prefix: Annotated[
        types.Words,
        _of_host(
            "Words in front of each step's command, such as `numactl --cpunodebind=0`. "
            "No shell reads them. They are recorded with the result.",
            runs_code=True,
        ),
    ] = ()
    hang_limit: Annotated[
        Time, _of_host("A step that uses no CPU and prints nothing for this long is killed.", default_in_words="`15m`")
    ] = 900
    reconnect_limit: Annotated[
        Seconds,
        _of_host(
            "How long to keep trying a host whose connection dropped. The run continues on the host in any case.",
            default_in_words="`10m`",
        ),
    ] = 600
    lock_name: Annotated[
        Text,
        Field(min_length=1, max_length=80),
        _of_host("Runs with the same name exclude each other on a host. Only tests should change it."),
    ] = "rockslab"


Structure = Any
"""A mapping or a list, or a short form of one. The code that applies it checks it, because that needs the host."""
_OF_STORAGE = ("storage/provision", "storage/teardown")


class MachineSettings(Variables):
    """What the lab may do to a host's drives and settings, and what it demands of them."""

    storage: Annotated[Structure, _of_host("[Volumes](disks.md#volumes) by name.", ("storage/provision",))] = None
    wipe: Annotated[
        Structure,
        _of_host(
            "The serials or paths of named drives that may be [erased](disks.md#blank-drives-and-confirmations) once; "
            "`false` overrules the inventory. For a [teardown](disks.md#teardown), the volumes to erase "
            "although they hold files that the lab did not make.",
            _OF_STORAGE,
        ),
    ] = None
    storage_journal: Annotated[
        Text, _of_host("The file on the host in which the lab remembers its volumes.", _OF_STORAGE, ansible_type="path")
    ] = "/var/lib/rockslab/storage.json"
    storage_fstab: Annotated[Text, _of_host("The host's fstab.", _OF_STORAGE, ansible_type="path")] = "/etc/fstab"
    tuning: Annotated[
        Structure, _of_host("[Settings of the host](hosts.md#tuning) for the length of the run.", ("probe",))
    ] = None
    raw_drives: Annotated[
        Structure,
        _of_host(
            "[Drives that qualification overwrites](hardware.md#qualifying-drives).", ("probe",), needs=QUALIFYING
        ),
    ] = None
    thresholds: Annotated[
        Structure,
        _of_host(
            "The [rates and latencies](hardware.md#qualifying-drives) with which a volume passes.",
            ("probe",),
            needs=QUALIFYING,
        ),
    ] = None


class PlaybookSettings(Variables):
    suite: Annotated[
        Names, Variable("What a suite's playbook sets, as the default of `scenarios`.", Aspect.PLAYBOOK)
    ] = ()
    prefixed_only: Annotated[
        Truth,
        Variable(
            "Read [only the names](roles.md) that start with `rockslab_`. "
            "This variable itself must be given as `rockslab_prefixed_only`.",
            Aspect.PLAYBOOK,
        ),
    ] = False
    run: Annotated[
        Names,
        Variable(
            "The runs that the playbooks `collect` and `stop` act on.",
            Aspect.PLAYBOOK,
            ("collect",),
            default_in_words="all",
        ),
    ] = ()
    collect_stop: Annotated[
        Truth,
        Variable("Stop the work before collecting it, as the playbook `stop` does.", Aspect.PLAYBOOK, ("collect",)),
    ] = False
