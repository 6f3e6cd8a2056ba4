"""Reading and writing small files, so that a crash never leaves half of one."""

import hashlib
import json
import os
import tempfile
from typing import Any, Union


def read(path: str, default: str = "") -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read().strip()
    except OSError:
        return default


def read_json(path: str) -> Any:
    """None for a file that is missing or damaged."""
    try:
        return json.loads(read(path))
    except ValueError:
        return None


def write_json(path: str, value: Any) -> None:
    with open(path + ".part", "w", encoding="utf-8") as file:
        json.dump(value, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    os.replace(path + ".part", path)


def sha256(path: "Union[str, os.PathLike[str]]") -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def alias(path: str) -> str:
    """Another path to a file, through a link to its folder that has a plain name."""
    link = os.path.join(tempfile.mkdtemp(prefix="rockslab-"), "link")
    os.symlink(os.path.dirname(os.path.abspath(path)), link)
    return os.path.join(link, os.path.basename(path))


def drop_alias(path: str) -> None:
    os.unlink(os.path.dirname(path))
    os.rmdir(os.path.dirname(os.path.dirname(path)))
