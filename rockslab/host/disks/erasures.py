"""What a host remembers of the drives that the lab has written to. Unlike the journal, it outlasts a teardown.

`left` has the sample that each drive gave when the lab last erased or overwrote it. A drive that still gives that
sample holds nothing of anybody else's. `used` has the confirmations that have been used for each drive.
"""

import os
from typing import Sequence

from rockslab.host import Json, Refusal
from rockslab.host.files import read_json, write_durably


def about(drive: Json, journal: str) -> Json:
    """What is remembered of a drive, as further facts about it."""
    remembered = _read(journal)
    return {
        "left_by_lab": drive["sample"] in remembered["left"].values(),
        "used_confirmations": remembered["used"].get(_key(drive), []),
    }


def note_left(drive: Json, journal: str) -> None:
    remembered = _read(journal)
    remembered["left"][drive["identity"] or drive["device"]] = drive["sample"]
    write_durably(_path(journal), remembered)


def note_used(drive: Json, confirmations: Sequence[str], journal: str) -> None:
    """Call it before the first write to the drive."""
    if not confirmations:
        return
    remembered = _read(journal)
    earlier = remembered["used"].get(_key(drive), [])
    remembered["used"][_key(drive)] = sorted({*earlier, *confirmations})
    write_durably(_path(journal), remembered)


def _key(drive: Json) -> str:
    """The serial comes first, because a new kernel may spell the WWID in an identity differently."""
    return str(drive["serial"] or drive["identity"] or drive["device"])


def _path(journal: str) -> str:
    return os.path.splitext(journal)[0] + "-erasures.json"


def _read(journal: str) -> Json:
    if not journal or not os.path.exists(_path(journal)):
        return {"format_version": 1, "left": {}, "used": {}}
    remembered = read_json(_path(journal))
    if not isinstance(remembered, dict) or not {"left", "used"} <= set(remembered):
        raise Refusal(
            f"{_path(journal)}, the lab's record of the drives that it has erased, is damaged. Nothing was changed.\n"
            "Restore it, or remove it together with every `wipe` in the inventory."
        )
    return remembered
