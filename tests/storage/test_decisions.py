"""The inventory and the decisions, with no device."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rockslab import ROOT
from rockslab.errors import LabError
from rockslab.machine.storage import guard, inventory, listing, provisioning, teardown
from rockslab.machine.storage.facts import Drive, MountPoint, Provisioned, Signature, Survey, Use
from rockslab.machine.storage.inventory import offers

XFS = Signature(type="xfs", uuid="theirs", label="pgdata")
NEW = MountPoint(real_path="", state="missing", symlink=False, in_fstab=False, missing_directories=())
PAIR = {"flash": {"kind": "raid0", "drives": ["/dev/a", "/dev/b"]}}


def drive(letter, **changes):
    serial = f"SERIAL-{letter}"
    return Drive(
        device=f"/dev/{letter}",
        type="drive",
        identity=serial,
        serial=serial,
        model="Model",
        size_bytes=1 << 40,
        rotational=False,
        links=(f"/dev/disk/by-id/wwn-{letter}", f"/dev/disk/by-id/ata-Model_{serial}"),
        signatures=(),
        partitions=(),
        uses=(),
    ).but(**changes)


def survey(*drives, **changes):
    return Survey(
        provisioned=(),
        drives={name: found for found in drives for name in found.names},
        places={},
        missing_programs=(),
        missing_drivers=(),
        memory_bytes=16 << 30,
        kernel=(6, 1),
        held_by=None,
        systemd=True,
    ).but(**changes)


def plan(storage, host, place=NEW, wipe=None):
    volumes = inventory.volumes(storage)
    asked = provisioning.questions(volumes)
    places = {path: place.but(real_path=path) for path in asked["paths"]}
    drives = dict.fromkeys(asked["drive_paths"]) | host.drives
    return provisioning.plan(volumes, host.but(places=places, drives=drives), guard.Wipe.read(wipe))


@pytest.fixture
def made():
    """PAIR, provisioned and mounted."""
    record = plan(PAIR, survey(drive("a"), drive("b"))).create[0].record.but(ready=True)
    member = {"signatures": (Signature(type="linux_raid_member", uuid=record.array_uuid),)}
    return Provisioned(
        record=record,
        drives=(drive("a", **member), drive("b", **member)),
        array=drive("md127", signatures=(Signature(type="xfs", uuid=record.uuid),)),
        mounted=True,
        in_fstab=True,
        users=(),
        strangers=(),
    )


@pytest.mark.parametrize("nothing", [None, "", {}, []])
def test_no_storage_offers_nothing(nothing):
    assert offers(nothing) == []


def test_only_provisioned_volumes_must_be_mount_points():
    assert offers(PAIR | {"old": "/data//bench/"}) == [
        {"kind": "raid0", "path": "/mnt/rockslab/flash", "mounted": True},
        {"kind": "disk", "path": "/data/bench", "mounted": False},
    ]


def test_example_inventory_offers_every_kind_of_the_reports():
    hosts = yaml.safe_load((ROOT / "inventory/examples/drives.yml").read_text())["all"]["hosts"]
    kinds = {offer["kind"] for host in hosts.values() for offer in offers(host["storage"])}
    assert kinds == {"tmpfs", "spinning", "raid0", "nvme"}


def test_volume_typed_loosely_means_the_same():
    typed = {"flash": {"kind": " RAID0", "drives": "/dev/a, /dev/b ", "chunk": "512 KiB", "filesystem": "XFS"}}
    assert inventory.volumes(typed)["flash"].plain() == inventory.volumes(PAIR)["flash"].plain()


@pytest.mark.parametrize(
    ("volume", "message"),
    [
        ({"kind": "nvme", "drive": "/dev/a"}, "Did you mean 'drives'"),
        ({"kind": "raid5", "drives": "/dev/a"}, "Did you mean 'raid0'"),
        ({"kind": None, "drives": "/dev/a"}, "It has no value"),
        ({"drives": "/dev/a"}, "Add `kind`"),
        ({"kind": "nvme"}, "Give it `drives`"),
        ({"kind": "nvme", "drives": [], "path": "/data"}, "`drives` is empty"),
        ({"kind": "nvme", "drives": None}, "`drives` is empty"),
        ({"kind": "nvme", "drives": "nvme0n1"}, "not a plain absolute path"),
        ({"kind": "nvme", "drives": "/dev/a", "wipe": True}, "`wipe` goes on each drive"),
        ({"kind": "nvme", "drives": "/dev/a /dev/b"}, "Only a raid0"),
        ({"kind": "nvme", "drives": "/dev/a", "options": "ro"}, "Remove it"),
        ({"kind": "raid0", "drives": "/dev/a"}, "two drives or more"),
        (PAIR["flash"] | {"chunk": 512}, "power of two from 4K"),
        ({"kind": "tmpfs", "size": 16}, "Give it a unit"),
        ("", "not a plain absolute path"),
        ("~", "not a plain absolute path"),
        ("/mnt/x\n/dev/a / xfs", "not a plain absolute path"),
    ],
)
def test_mistake_in_a_volume_is_named(volume, message):
    with pytest.raises(LabError, match=rf"storage\.v.*{message}"):
        offers({"v": volume})


@pytest.mark.parametrize("no", [False, "false", "False", "no", " off", "0", 0])
def test_no_means_no_however_it_is_typed(no):
    occupied = drive("a", signatures=(XFS,))
    assert guard.refusal(inventory.NamedDrive(path="/dev/a", wipe=no), occupied, guard.Wipe.read(None))
    assert guard.refusal(inventory.NamedDrive(path="/dev/a", wipe=True), occupied, guard.Wipe.read(no))


def test_wipe_of_everything_is_not_a_confirmation():
    with pytest.raises(LabError, match="does not say which drive"):
        guard.Wipe.read("true")


@pytest.mark.parametrize("name", ["SERIAL-a", "/dev/a", "/dev/disk/by-id/wwn-a"])
def test_confirmation_counts_for_that_very_drive(name):
    wipe = guard.Wipe.read(f"other,{name}")
    assert guard.refusal(inventory.NamedDrive(path="/dev/a"), drive("a", signatures=(XFS,)), wipe) is None
    assert "-e wipe=SERIAL-b" in guard.refusal(inventory.NamedDrive(path="/dev/b"), drive("b", signatures=(XFS,)), wipe)


def test_serial_as_confirmation_catches_a_name_that_moved():
    named = inventory.NamedDrive(path="/dev/a", wipe="SERIAL-b")
    assert "is not the drive that" in guard.refusal(named, drive("a"), guard.Wipe())


@given(
    kinds=st.lists(st.sampled_from(Use.model_fields["kind"].annotation.__args__), min_size=1),
    said=st.sampled_from([True, "SERIAL-a"]),
    signatures=st.sampled_from([(), (XFS,)]),
)
def test_no_confirmation_passes_a_drive_in_use(kinds, said, signatures):
    used = drive("a", signatures=signatures, uses=tuple(Use(kind=kind) for kind in kinds))
    assert guard.refusal(inventory.NamedDrive(path="/dev/a", wipe=said), used, guard.Wipe(names=("/dev/a",)))


@pytest.mark.parametrize(
    ("storage", "host", "message"),
    [
        (PAIR, survey(drive("a")), "/dev/b is not a drive of this host"),
        (PAIR, survey(drive("a"), drive("b", type="partition")), "is a partition"),
        (PAIR, survey(drive("a"), drive("b", size_bytes=1 << 20)), "xfs needs 320"),
        (PAIR, survey(drive("a"), drive("b"), missing_drivers=("raid0",)), "no raid0 driver"),
        ({"v": {"kind": "raid0", "drives": "/dev/a /dev/disk/by-id/wwn-a"}}, survey(drive("a")), "named twice"),
        ({"v": {"kind": "tmpfs", "size": "1T"}}, survey(), "1.0 TiB is more than the host's 16.0 GiB"),
        ({"v": "/data"}, survey(), "not a directory that exists"),
    ],
)
def test_what_cannot_work_is_refused_before_any_write(storage, host, message):
    with pytest.raises(LabError, match=message):
        plan(storage, host)


@pytest.mark.parametrize("unfit", [{"state": "occupied"}, {"state": "mounted"}, {"symlink": True}, {"in_fstab": True}])
def test_volume_is_never_mounted_over_something(unfit):
    with pytest.raises(LabError, match="an empty or new `path`"):
        plan(PAIR, survey(drive("a"), drive("b")), NEW.but(**unfit))


def test_directory_whose_mount_is_missing_is_refused():
    with pytest.raises(LabError, match="not mounted"):
        plan({"v": "/data"}, survey(), NEW.but(state="empty", in_fstab=True))


def test_only_the_tools_that_are_needed_and_missing_are_installed():
    host = survey(drive("a"), drive("b"), missing_programs=("mdadm", "mkfs.ext4"))
    assert plan(PAIR, host).missing_programs == ("mdadm",)


def test_drive_of_the_wrong_kind_is_warned_of():
    (warning,) = plan({"v": {"kind": "spinning", "drives": "/dev/a"}}, survey(drive("a"))).warnings
    assert (warning.code, "does not spin" in warning.text) == ("volume-does-not-spin", True)


def test_name_that_moved_to_another_drive_still_means_the_remembered_one(made):
    moved = made.but(drives=(made.drives[0].but(device="/dev/c"), made.drives[1]))
    assert plan(PAIR, survey(drive("a", signatures=(XFS,)), provisioned=(moved,))).changes == ()


def test_volume_is_not_remade_behind_the_users_back(made):
    with pytest.raises(LabError, match="made with other `chunk`"):
        plan({"flash": PAIR["flash"] | {"chunk": "64K"}}, survey(provisioned=(made,)))
    with pytest.raises(LabError, match="now holds an xfs filesystem"):
        plan(PAIR, survey(provisioned=(made.but(drives=(drive("a", signatures=(XFS,)), made.drives[1])),)))
    with pytest.raises(LabError, match="belongs to the lab's volume flash"):
        plan(
            {"v": {"kind": "disk", "drives": {"path": "/dev/a", "wipe": True}}},
            survey(*made.drives, provisioned=(made,)),
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda made: made.but(strangers=("notes",)), "did not make: 'notes'"),
        (lambda made: made.but(array=made.array.but(signatures=(XFS,))), "pgdata"),
        (lambda made: made.but(mounted=False, strangers=None, drives=(made.drives[0], None)), "lacks a drive"),
    ],
)
def test_teardown_erases_what_may_be_the_users_only_when_told_to(made, change, message):
    host = survey(provisioned=(change(made),))
    with pytest.raises(LabError, match=message):
        teardown.plan(host, guard.Wipe(names=("other",)))
    assert any(message in line for line in teardown.plan(host, guard.Wipe(names=("flash",))).changes)


def test_teardown_never_takes_a_volume_that_is_in_use(made):
    with pytest.raises(LabError, match="in use by vim"):
        teardown.plan(survey(provisioned=(made.but(users=("vim (process 7)",)),)), guard.Wipe(names=("flash",)))


def test_listing_proposes_only_free_drives_by_their_serials():
    drives = [drive("a"), drive("b"), drive("c", signatures=(XFS,)), drive("d", uses=(Use(kind="claimed"),))]
    storage = yaml.safe_load("\n".join(listing.inventory_lines(drives)))["storage"]
    assert storage == {"flash": {"kind": "raid0", "drives": [f"/dev/disk/by-id/ata-Model_SERIAL-{n}" for n in "ab"]}}


SHARED_LINK, WWID_LINK = "/dev/disk/by-id/nvme-Model_nvme_card", "/dev/disk/by-id/nvme-eui.0123456789abcdef0123456789"


def namespace(**changes):
    links = (SHARED_LINK, SHARED_LINK + "_2", WWID_LINK)
    return drive("a", serial="nvme_card", links=links, shared_names=("nvme_card", SHARED_LINK)).but(**changes)


@pytest.mark.parametrize(
    ("named", "wipe"),
    [
        ({"path": SHARED_LINK, "wipe": True}, None),
        ({"path": "/dev/a", "wipe": "nvme_card"}, None),
        ({"path": "/dev/a"}, "nvme_card"),
        ({"path": "/dev/a"}, SHARED_LINK),
    ],
)
def test_shared_name_neither_names_nor_confirms_a_drive_and_the_wwid_is_offered(named, wipe):
    reason = guard.refusal(inventory.NamedDrive(**named), namespace(signatures=(XFS,)), guard.Wipe.read(wipe))
    assert WWID_LINK in reason


def test_wwid_names_and_confirms_a_namespace():
    assert WWID_LINK in "".join(listing.inventory_lines([namespace()]))
    named = inventory.NamedDrive(path=WWID_LINK)
    assert guard.refusal(named, namespace(signatures=(XFS,)), guard.Wipe.read(WWID_LINK)) is None


def test_listing_does_not_stripe_a_drive_with_its_own_second_path():
    storage = yaml.safe_load("\n".join(listing.inventory_lines([drive("a"), drive("a", device="/dev/b")])))["storage"]
    assert [volume["kind"] for volume in storage.values()] == ["disk"]


def test_teardown_never_writes_to_a_drive_that_it_cannot_read(made):
    failing = drive("b", uses=(Use(kind="unreadable"),))
    stopped = made.but(mounted=False, array=None, strangers=None, drives=(made.drives[0], failing))
    with pytest.raises(LabError, match="cannot be read, so there is no telling"):
        teardown.plan(survey(provisioned=(stopped,)), guard.Wipe())
    changes = teardown.plan(survey(provisioned=(stopped,)), guard.Wipe(names=("flash",))).changes
    assert "flash: leave /dev/b (serial SERIAL-b) alone: it cannot be read" in changes

    running = made.but(drives=(made.drives[0], failing.but(uses=(*failing.uses, Use(kind="held", detail="/dev/md1")))))
    with pytest.raises(LabError, match="cannot be read, and is in use by /dev/md1"):
        teardown.plan(survey(provisioned=(running,)), guard.Wipe(names=("flash",)))


def test_two_occupied_drives_get_one_confirmation_that_works():
    host = survey(*(drive(letter, signatures=(XFS,), sample=letter * 64) for letter in "ab"))
    with pytest.raises(LabError, match="together, pass `-e wipe=SERIAL-a@aaaaaaaa,SERIAL-b@bbbbbbbb`"):
        plan(PAIR, host)
    assert plan(PAIR, host, wipe="SERIAL-a@aaaaaaaa,SERIAL-b@bbbbbbbb").create
