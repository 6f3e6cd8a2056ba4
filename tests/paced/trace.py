"""The requests that RocksDB itself recorded, as evidence that does not depend on the driver's counts."""

import re
import struct
from typing import NamedTuple

_HEAD = struct.Struct("<QBI")
_CALLS = {3: "put", 4: "get", 5: "seek"}
# A key follows its length, which is one byte.
_KEY = re.compile(rb"([\x05-\x17])(user\d+|\d{3}-[\d.]{12})")


class Call(NamedTuple):
    name: str
    key: str


def calls_in(path):
    data, at, calls = path.read_bytes(), 0, []
    while at < len(data):
        _, kind, length = _HEAD.unpack_from(data, at)
        at += _HEAD.size + length
        if kind in _CALLS:
            key = _KEY.search(data, at - length, at)
            calls.append(Call(_CALLS[kind], key[2][: key[1][0]].decode()))
    return calls
