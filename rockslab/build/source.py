"""Getting a pinned commit's source onto the control node, which hands it to the hosts."""

import json
import os
import platform
import re
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from rockslab import redaction
from rockslab.build import git
from rockslab.build.releases import Version
from rockslab.errors import LabError
from rockslab.host.files import sha256
from rockslab.model import Model
from rockslab.text import user_path

# Debian's upstream tarballs are `git archive` files of these commits. Ubuntu carries the same files.
_PACKAGED = {
    "48bfca38f6f175435052a59791922a1a453d9609": (
        "r/rocksdb/rocksdb_6.11.4.orig.tar.gz",
        "6793ef000a933af4a834b59b0cd45d3a03a3aac452a68ae669fb916ddd270532",
    ),
    "bf2c335184de16a3cc1787fa97ef9f22f7114238": (
        "r/rocksdb/rocksdb_7.8.3.orig.tar.gz",
        "b85408a374770897332bf15e51620a5f35720dd416a4749e3899057f9cfaf84d",
    ),
    "ae8fb3e5000e46d8d4c9dbf3a36019c0aaceebff": (
        "r/rocksdb/rocksdb_9.10.0.orig.tar.gz",
        "fdccab16133c9d927a183c2648bcea8d956fb41eb1df2aacaa73eb0b95e43724",
    ),
    "461d7f446426dfe600e194b59b3c46f1f907935a": (
        "r/rocksdb/rocksdb_9.11.2.orig.tar.gz",
        "4005068f5099c54c39968f3466da216e0a7b97fc78e1c51c722e643763058a5c",
    ),
    "99b3c03b3284f5886f9ef9a4ef703d57373e61be": (
        "l/leveldb/leveldb_1.23.orig.tar.gz",
        "9a37f8a6174f09bd622bc723b55881dc541cd50747cbd08831c2a82d620f6d76",
    ),
}


class Source(Model):
    commit: str
    upstream: str
    repo: str = ""


class Archive(NamedTuple):
    path: Path
    sha256: str
    origin: str


def default_cache() -> Path:
    return user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "rockslab/sources"


def fetch(source: Source, cache: Path) -> Archive:
    """From the cache, else `rocksdb_repo`, else the distribution's source package, else upstream."""
    path = cache / f"{source.commit}.tar.gz"
    if cached := _cached(path):
        return cached
    ways: dict[str, Callable[[str, Path, Path], None]] = {}
    if source.repo:
        ways[redaction.repository(source.repo)] = partial(git.archive, source.repo)
    ways["the distribution's source package"] = _from_distribution
    ways[source.upstream] = partial(git.archive, source.upstream)
    cache.mkdir(parents=True, exist_ok=True)
    failures = []
    for origin, way in ways.items():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            download = Path(scratch).resolve() / "source.tar.gz"
            try:
                way(source.commit, download, download.parent)
                _verify(download, source.commit)
            except LabError as error:
                failures.append(f"  {origin}: {error}")
                continue
            path.with_suffix(".json").write_text(json.dumps({"sha256": sha256(download), "origin": origin}))
            download.replace(path)
            return Archive(path, sha256(path), origin)
    raise LabError(
        f"The source of commit {source.commit} cannot be fetched:\n"
        + "\n".join(failures)
        + "\nSet rocksdb_repo to a clone or a mirror that has it."
    )


def rocksdb_version(archive: Archive) -> Version:
    """The series that a source tree says it is. Trees before 2.8 do not say, and give (0,)."""
    with tarfile.open(archive.path) as files:
        header = next((member for member in files if member.name.endswith("/include/rocksdb/version.h")), None)
        text = stream.read() if header and (stream := files.extractfile(header)) else b""
    return tuple(map(int, re.findall(rb"#define ROCKSDB_(?:MAJOR|MINOR) (\d+)", text))) or (0,)


def _cached(path: Path) -> Archive | None:
    try:
        note = json.loads(path.with_suffix(".json").read_text())
        return Archive(path, note["sha256"], note["origin"]) if sha256(path) == note["sha256"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _verify(path: Path, commit: str) -> None:
    with tarfile.open(path) as archive:
        if (archived := archive.pax_headers.get("comment")) != commit:
            raise LabError(f"it holds commit {archived}")


def _mirrors() -> list[str]:
    """The distribution's mirrors as apt is set up to use them. Its own lists are left alone."""
    try:
        suite = re.escape(platform.freedesktop_os_release().get("VERSION_CODENAME", ""))
        listing = subprocess.run(["apt-get", "update", "--print-uris"], capture_output=True, text=True).stdout
    except OSError:
        return []
    return list(dict.fromkeys(re.findall(rf"^'(\S+)/dists/(?:{suite}|stable|testing|unstable|sid)/", listing, re.M)))


def _from_distribution(commit: str, target: Path, _scratch: Path) -> None:
    if commit not in _PACKAGED:
        raise LabError("no package is known to be this commit")
    name, digest = _PACKAGED[commit]
    options = ("Acquire::http::Timeout=5", "Acquire::https::Timeout=5", "Acquire::Retries=0", "APT::Sandbox::User=root")
    for mirror in _mirrors():
        for component in ("main", "universe"):
            command = ["/usr/lib/apt/apt-helper", *(f"-o{option}" for option in options), "download-file"]
            subprocess.run([*command, f"{mirror}/pool/{component}/{name}", target], capture_output=True)
            if target.exists() and sha256(target) == digest:
                return
            target.unlink(missing_ok=True)
    raise LabError("no apt mirror of the control node has it")
