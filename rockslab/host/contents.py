"""What a block device holds. An empty answer is proof that it has no signature: any doubt is a `Refusal`."""

import json
import os
import subprocess
from typing import List

from rockslab.host import Json, Refusal, programs

PATIENCE_SECONDS = 60
# util-linux 2.38 looks at the first 4 MiB and the last 1.5 MiB.
_END_MIB = 8


def signatures(device: str) -> List[Json]:
    """Every filesystem, partition table and volume header on a device."""
    _read_both_ends(device)
    listing = _output_of("wipefs", "--no-act", "--json", "--output", "TYPE,UUID,LABEL", device)
    found: List[Json] = []
    try:
        for entry in json.loads(listing)["signatures"] if listing.strip() else []:
            signature = dict({key: entry[key] or "" for key in ("type", "uuid", "label")}, device="")
            if signature not in found:
                found.append(signature)
    except (ValueError, LookupError, TypeError):
        raise Refusal(f"wipefs gave an answer that the lab does not understand: {listing[:80]!r}") from None
    return found


def _read_both_ends(device: str) -> None:
    """After a read error, wipefs lists nothing and exits 0, exactly as for a blank drive."""
    number = os.stat(device).st_rdev
    with open(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}/size", encoding="ascii") as sectors:
        size_mib = int(sectors.read()) * 512 >> 20
    direct_read = ("dd", f"if={device}", "of=/dev/null", "bs=1M", "iflag=direct")
    _output_of(*direct_read, f"count={_END_MIB}")
    _output_of(*direct_read, f"skip={max(0, size_mib - _END_MIB)}")


def _output_of(program: str, *arguments: str) -> str:
    path = programs.find(program)
    if not path:
        raise Refusal(f"the host lacks the program {program}")
    process = subprocess.Popen(
        [path, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=dict(os.environ, LC_ALL="C"),
    )
    try:
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        # A process that waits for a drive does not end before the drive answers, so nothing waits for it here.
        process.kill()
        raise Refusal(f"{program} got no answer from it in {PATIENCE_SECONDS} s") from None
    if process.returncode:
        said = errors.decode(errors="replace").strip().split("\n")[0].replace(path, program)
        raise Refusal(said or f"{program} ended with status {process.returncode}")
    return output.decode(errors="replace")
