"""Reading `tuning`, and holding it against a host of two NUMA nodes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rockslab.errors import LabError
from rockslab.machine.tuning.decision import Knob, Offered, tuned
from rockslab.machine.tuning.wanted import Wanted, numbers, read_wanted, show_numbers
from rockslab.plan import conditions
from rockslab.plan.facts import Facts, Volume


def knob(*choices):
    return Knob(present=True, writable=True, choices=choices)


def volume(offer, path, drive, mount_point=None):
    where = {"path": path, "mount_point": mount_point or path, "drives": (drive,)}
    return Volume(offer=offer, named=offer != "default", kind="disk", free_bytes=0, **where)


DRIVE = {"scheduler": knob("none", "mq-deadline"), "read_ahead": knob(), "discards": True, "log_reader": "nvme"}
OFFERED = Offered(
    knobs={
        "governor": knob("performance", "powersave"),
        "transparent_hugepages": knob("always", "madvise", "never"),
        "swappiness": knob(),
        "drop_caches": knob(),
    },
    cpus=range(8),
    nodes={node: {"cpus": cpus, "available_bytes": 2**30} for node, cpus in enumerate(["0-1,4-5", "2-3,6-7", ""])},
    drives={"nvme0n1": DRIVE, "nvme1n1": DRIVE, "sda": DRIVE | {"discards": False, "log_reader": "smartctl"}},
    programs=["fstrim"],
)
SYSTEM = volume("default", "/root/scratch", "nvme0n1", "/")
FLASH, WAL = volume("inventory", "/mnt/flash", "nvme1n1"), volume("wal_dir", "/mnt/wal", "sda")
FACTS = Facts(
    kernel="5.4.0-1",
    cores=4,
    threads=8,
    memory_bytes=2**32,
    memory_available_bytes=2**31,
    root=True,
    volumes=(FLASH, WAL, SYSTEM),
    system={"governor": "powersave", "transparent_hugepages": "always", "swappiness": "60"},
    drives={name: {"scheduler": "mq-deadline"} for name in OFFERED.drives},
)


def decide(value, offered=OFFERED, **facts):
    return tuned(FACTS.but(**facts), read_wanted(value), offered)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ({"governor": " Performance "}, {"governor": "performance"}),
        ({"transparent_hugepages": False}, {"transparent_hugepages": "never"}),
        ({"swappiness": "0", "trim": "no", "drop_caches": "yes"}, {"swappiness": 0, "drop_caches": True}),
        ({"read_ahead": "128 KiB"}, {"read_ahead": "128K"}),
        ({"cpus": "0 - 2, 5"}, {"cpus": [0, 1, 2, 5]}),
        ({"cpus": "0 1 2"}, {"cpus": "0-2"}),
        ({"governor": None, "scheduler": ""}, {}),
        ("{scheduler: none, cpus: 010}", {"scheduler": "none", "cpus": 10}),
        ("no", {}),
        (False, {}),
    ],
)
def test_tuning_as_people_type_it_means_the_same(typed, clean):
    assert dict(read_wanted(typed)) == dict(read_wanted(clean))


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (True, "The keys are governor"),
        (["trim"], "Expected settings"),
        ("{governor: ", "is not YAML"),
        ({"govenor": None}, "Did you mean 'governor'?"),
        ({"governor": "performance\nx"}, "is not a name"),
        ({"governor": "perfomance"}, "Did you mean 'performance'?"),
        ({"transparent_hugepages": "nevr"}, "Did you mean 'never'?"),
        ({"swappiness": -1}, "from 0 to 200"),
        ({"swappiness": True}, "from 0 to 200"),
        ({"swappiness": 150}, "takes no value above 100"),
        ({"read_ahead": 4096}, "Write it as 4096K"),
        ({"read_ahead": "128KB"}, "a multiple of 4K"),
        ({"scheduler": "deadline"}, "The drive nvme1n1 offers none, mq-deadline, but not 'deadline'"),
        ({"cpus": "0-99999999999"}, "below 8192"),
        ({"cpus": "3-1"}, "is not a list of numbers"),
        ({"cpus": []}, "is not a list of numbers"),
        ({"cpus": "6-9"}, "offers CPUs 0-7, but not 8-9"),
        ({"numa_bind": 3}, "has NUMA nodes 0-2, but not 3"),
        ({"numa_bind": 2}, "have no CPU"),
        ({"trim": "/mnt/flash"}, "neither yes nor no"),
    ],
)
def test_bad_tuning_is_refused_with_the_cause(value, said):
    with pytest.raises(LabError) as refusal:
        decide(value)
    assert said in str(refusal.value)


@given(
    st.dictionaries(
        st.sampled_from(list(Wanted.model_fields)),
        st.recursive(st.text() | st.integers() | st.floats(), st.lists, max_leaves=3),
        max_size=1,
    )
    | st.text()
)
def test_any_value_is_understood_or_refused(value):
    try:
        facts = decide(value)
    except LabError:
        return
    assert Facts.model_validate(facts.plain()) == facts


@given(st.sets(st.integers(0, 40), min_size=1))
def test_list_of_cpus_reads_back_as_it_is_shown(cpus):
    assert numbers(show_numbers(cpus)) == tuple(sorted(cpus))


@pytest.mark.parametrize("value", [{"swappiness": 0}, {"read_ahead": 0}, {"drop_caches": True}, {"trim": True}])
def test_knobs_need_root(value):
    with pytest.raises(LabError, match="needs root"):
        decide(value, root=False)


def test_pinning_needs_no_root_and_counts_as_fewer_cpus():
    assert decide({"cpus": "0-2"}, root=False).usable_threads == 3


def test_every_knob_that_the_host_lacks_is_named_at_once():
    offered = OFFERED.but(knobs=OFFERED.knobs | {"governor": Knob(), "swappiness": Knob(present=True)})
    with pytest.raises(LabError, match=r"(?s)governor: The host has no such.*swappiness: .* not let it be changed"):
        decide({"governor": "performance", "swappiness": 1}, offered)


def test_without_tuning_or_named_drives_nothing_is_set_installed_or_read():
    facts = decide(None, volumes=(SYSTEM,))
    assert (facts.tuning.packages, facts.tuning.deviations, facts.system) == ((), (), FACTS.system)
    assert conditions.of_plan(facts) == conditions.of_first_step(facts, {"data": SYSTEM}) == {}
    assert list(conditions.of_series(facts, {"data": SYSTEM})) == ["host_state"]


def test_named_drives_bring_the_readers_of_their_logs_unless_those_are_off_or_cannot_work():
    assert decide(None).tuning.packages == ("nvme-cli", "smartmontools")
    assert decide({"drive_logs": False}).tuning.packages == decide(None, root=False).tuning.packages == ()


@pytest.mark.parametrize("value", [{"scheduler": "none"}, {"read_ahead": "8K"}, {"trim": True}])
def test_drive_that_nobody_named_is_never_tuned(value):
    with pytest.raises(LabError, match="only for volumes that you name"):
        decide(value, volumes=(SYSTEM,))
    facts = decide(value)
    assert facts.drives["nvme0n1"] == FACTS.drives["nvme0n1"]
    assert SYSTEM.path not in str(conditions.of_plan(facts)) + str(conditions.of_first_step(facts, {"data": SYSTEM}))


def test_read_ahead_that_would_have_no_effect_is_refused():
    with pytest.raises(LabError, match="btrfs"):
        decide({"read_ahead": "8K"}, volumes=(FLASH.but(fstype="btrfs"),))


def test_folder_does_not_name_its_filesystem_for_trim():
    with pytest.raises(LabError, match="only a folder of the filesystem at /,"):
        decide({"trim": True}, volumes=(SYSTEM.but(named=True),))


def test_volume_that_cannot_be_trimmed_is_left_out_and_said_so():
    tuning = decide({"trim": True}).tuning
    assert tuning.trimmed == ("/mnt/flash",)
    assert "the drive under /mnt/wal has no TRIM" in tuning.deviations[0].reason


@pytest.mark.parametrize(
    ("value", "cpus", "policy", "available_bytes"),
    [
        ({"numa_bind": 1}, (2, 3, 6, 7), "--membind=1", 2**30),
        ({"numa_bind": 0, "cpus": 7}, (7,), "--membind=0", 2**30),
        ({"numa_interleave": True}, (), "--interleave=all", 2**31),
        ({"numa_interleave": True, "numa_bind": "0,1"}, tuple(range(8)), "--interleave=0-1", 2**31),
    ],
)
def test_numa_chooses_cpus_and_memory(value, cpus, policy, available_bytes):
    facts = decide(value)
    assert conditions.of_plan(facts) == {"pinning": {"cpus": cpus, "memory_policy": policy}}
    assert facts.memory_available_bytes == available_bytes
    assert "numactl" in facts.tuning.packages
