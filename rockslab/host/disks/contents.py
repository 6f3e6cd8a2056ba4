"""What a block device holds. An empty answer is proof that it holds nothing of the kind: any doubt is a `Refusal`."""

import hashlib
import json
import os
import subprocess
import sys
from typing import List, Tuple

from rockslab.host import Json, Refusal, programs

PATIENCE_SECONDS = 60
# util-linux 2.38 looks at the first 4 MiB and the last 1.5 MiB.
_END_BYTES = 8 << 20
_SAMPLES = 256
_SAMPLE_BYTES = 64 << 10
# It prints the ranges OFFSET+LENGTH of a device. It is a process of its own, because a read of a dead drive never ends.
_READER = """
import mmap, os, sys
try:
    device = os.open(sys.argv[1], os.O_RDONLY | os.O_DIRECT)
    for extent in sys.argv[2:]:
        offset, length = map(int, extent.split("+"))
        aligned = mmap.mmap(-1, length)
        os.lseek(device, offset, os.SEEK_SET)
        if os.readv(device, [aligned]) != length:
            sys.exit("a read ended early")
        sys.stdout.buffer.write(aligned)
except OSError as error:
    sys.exit(error.strerror)
"""

Extent = Tuple[int, int]
"""An offset and a length, in bytes."""


def signatures(device: str) -> List[Json]:
    """Every filesystem, partition table and volume header on a device."""
    # After a read error, wipefs lists nothing and exits 0, exactly as for a blank drive.
    _read(device, _ends(_size_bytes(device)))
    listing = text_from("wipefs", "--no-act", "--json", "--output", "TYPE,UUID,LABEL", device)
    distinct: List[Json] = []
    try:
        for entry in json.loads(listing)["signatures"] if listing.strip() else []:
            signature = dict({key: entry[key] or "" for key in ("type", "uuid", "label")}, device="")
            if signature not in distinct:
                distinct.append(signature)
    except (ValueError, LookupError, TypeError):
        raise Refusal(f"wipefs gave an answer that the lab does not understand: {listing[:80]!r}") from None
    return distinct


def sample(device: str) -> str:
    """A digest of both ends and of evenly spaced samples between them. Empty if all those bytes have one value."""
    size = _size_bytes(device)
    extents = _ends(size)
    middle = size - 2 * _END_BYTES
    if middle >= _SAMPLE_BYTES:
        for index in range(_SAMPLES):
            offset = _END_BYTES + middle * index // _SAMPLES
            extents.append((offset - offset % _SAMPLE_BYTES, _SAMPLE_BYTES))
    data = _read(device, extents)
    if data == data[:1] * len(data):
        return ""
    return hashlib.sha256(data).hexdigest()


def _size_bytes(device: str) -> int:
    number = os.stat(device).st_rdev
    with open(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}/size", encoding="ascii") as sectors:
        return int(sectors.read()) * 512


def _ends(size: int) -> List[Extent]:
    length = min(size, _END_BYTES)
    return [(0, length), (size - length, length)]


def _read(device: str, extents: List[Extent]) -> bytes:
    ranges = [f"{offset}+{length}" for offset, length in extents]
    return _output_of("a read", [sys.executable, "-I", "-S", "-c", _READER, device, *ranges])


def text_from(program: str, *arguments: str) -> str:
    """What a program that reads drives prints."""
    path = programs.find(program)
    if not path:
        raise Refusal(f"the host lacks the program {program}")
    return _output_of(program, [path, *arguments]).decode(errors="replace")


def _output_of(title: str, argv: List[str]) -> bytes:
    process = subprocess.Popen(
        argv,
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
        raise Refusal(f"{title} got no answer from it in {PATIENCE_SECONDS} s") from None
    if process.returncode:
        said = errors.decode(errors="replace").strip().split("\n")[0].replace(argv[0], title)
        raise Refusal(said or f"{title} ended with status {process.returncode}")
    return output
